/** What the command puts into the page. `src/report/mod.rs` writes it. */
export interface Report {
  title: string;
  version: string;
  settings: [label: string, value: string][];
  warnings: string[];
  traffic: Traffic;
  parts: Parts;
  timeline: Timeline;
  /** A dump does not hold the original floats, so only a replay has these. */
  fidelity: Fidelity | null;
  playbacks: Playback[];
}

export interface Traffic {
  ticks: number;
  tick_rate: number;
  entities: number;
  packets: number;
  lost_packets: number;
  wire_bytes: number;
  peak_tick_bytes: number;
  kbit_per_s: number;
}

/** Whole bytes, rounded so that the parts add up to their whole. */
export interface Part {
  name: string;
  bytes: number;
}

export interface Parts {
  by_record_type: (Part & { overhead: boolean; fields: Part[] })[];
  /** The costliest first. Parts without an id are what is left. */
  by_entity: (Part & { entity: number | null; updates: number })[];
}

export interface Timeline {
  /** In decimal, as it may not fit a number. */
  first_tick: string;
  ticks: number;
  ticks_per_bin: number;
  budget: number | null;
  bins: { delivered: number; lost: number; peak: number }[];
}

export interface Histogram {
  title: string;
  unit: string;
  max: number;
  mean: number;
  /** The worst of all values. The others are of those that are up to date. */
  drift: number;
  bin_width: number;
  counts: number[];
}

export interface Fidelity {
  raw_float_bytes: number;
  whole_record_bytes: number;
  errors: Histogram[];
}

export interface Playback {
  name: string;
  is_skeleton: boolean;
  note: string;
  /** The axis that seems to point up. */
  up: number;
  /** A coordinate is `origin + step * code`. */
  origin: number[];
  step: number[];
  /** A skeleton's joints, by id. */
  names: string[];
  /** Each frame's ticks since the first, and its number of points. */
  frames: [tick: number, points: number][];
  /** Base64; `src/report/playback.rs` gives the layout. */
  points: string;
}

export type Vector = [number, number, number];

/** An entity or a joint in one frame. */
export interface Point {
  id: number;
  /** An index into the same frame. */
  parent: number;
  sent: Vector | null;
  received: Vector | null;
}
