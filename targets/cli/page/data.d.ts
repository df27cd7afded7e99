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
  budget: number | null;
  /** Like all ticks here, counted from the first. */
  busiest: number;
  /** For each tick that had a packet: the ticks since the one before, and its bytes. */
  steps: number[];
  delivered: number[];
  lost: number[];
}

/** One kind of error, over the values that are up to date. */
export interface Spread {
  title: string;
  unit: string;
  max: number;
  mean: number;
  bin_width: number;
  counts: number[];
  worst: Worst;
}

/** The largest error of all values, however old. */
export interface Worst {
  error: number;
  tick: number;
  entity: number;
  joint: number | null;
}

/** A character's errors of distance, in its file's units. */
export interface Joints {
  max_tip_error: number;
  max_tip_error_with_left_out: number;
  left_out: string[];
  by_slot: { name: string; bits: number; max_tip_error: number }[];
}

export interface Fidelity {
  raw_float_bytes: number;
  whole_record_bytes: number;
  errors: Spread[];
  joints: Joints | null;
}

export interface Playback {
  name: string;
  note: string;
  is_skeleton: boolean;
  /** For a skeleton, the entity whose it is. */
  character: number | null;
  /** By the points' ids. */
  names: Record<number, string>;
  /** The ids of the joints that have no slot. */
  left_out: number[];
  /** The axis that seems to point up. */
  up: number;
  /** The corners of a box around all of it. */
  least: Vector;
  most: Vector;
  frames: (Omit<Frame, "points"> & { points: number })[];
  /** Base64; `src/film/playback.rs` gives the layout. */
  points: string;
}

export interface Frame {
  tick: number;
  /** The ticks by which the player's picture is older, if there is one. */
  behind: number | null;
  points: Point[];
}

export type Vector = [number, number, number];

export interface Place {
  at: Vector;
  /** A quaternion of any length. */
  turn: [number, number, number, number];
}

/** As the server has it, as the client's receiver does, and as its presenter draws it. */
export type Layer = "sent" | "received" | "drawn";

/** An entity or a joint in one frame. Its `parent` is an index into that frame. */
export type Point = { id: number; parent: number } & { [layer in Layer]?: Place | undefined };
