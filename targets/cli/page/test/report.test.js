// Opens the command's reports in Chromium. Set SCREENSHOTS to a folder to keep a picture of each.

/** @import { Browser, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { decodeFrames } from "../frames.js";

const root = fileURLToPath(new URL("../../../..", import.meta.url));
const posewire = process.env.POSEWIRE ?? join(root, "target/debug/posewire");
const folder = mkdtempSync(join(tmpdir(), "posewire-"));
/** @type {Browser} */
let browser;
/** Errors, dialogs and requests, of which a report causes none. @type {string[]} */
const incidents = [];

before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
});
afterEach(() => assert.deepEqual(incidents.splice(0), []));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Runs the command and opens its report.
 * @param {string} name
 * @param {string[]} words
 * @param {Parameters<Browser["newPage"]>[0]} options
 */
async function open(name, words, options = {}) {
  const file = join(folder, `${name}.html`);
  const command = [...words, "--json", "--report", file];
  const summary = JSON.parse(execFileSync(posewire, command, { encoding: "utf8", stdio: "pipe" }));
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  const address = pathToFileURL(file).href;
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on("console", (message) => incidents.push(message.text()));
  page.on("dialog", (dialog) => incidents.push(dialog.message()));
  page.on("request", (request) => request.url() === address || incidents.push(request.url()));
  await page.goto(address);
  await page.locator("#timeline path").first().waitFor({ state: "attached" });
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
  return { page, summary };
}

/**
 * The sum of the Bytes column over some rows.
 * @param {Page} page
 * @param {string} rows
 */
async function bytesOf(page, rows) {
  const cells = await page.locator(`${rows} > :nth-last-child(2)`).allTextContents();
  return cells.reduce((sum, cell) => sum + Number(cell.replaceAll(",", "")), 0);
}

/**
 * @param {Page} page
 * @param {number} total
 */
async function assertPartsAddUp(page, total) {
  for (const rows of ["#types .group", "#types .field", "#entities tbody tr"]) {
    assert.equal(await bytesOf(page, rows), total, rows);
  }
}

/**
 * @param {Page} page
 * @param {string} selector
 */
const textOf = async (page, selector) => (await page.locator(selector).allTextContents()).join(" ");

/**
 * The pixels of the playback that have one of the page's colours: how many, and their mean place as shares of the canvas.
 * @param {Page} page
 * @param {string} colour
 */
const inkOf = (page, colour) =>
  page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas, colour) => {
    const { width, height } = canvas;
    const wanted = getComputedStyle(canvas).getPropertyValue(colour).match(/\w\w/g)?.map((hex) => parseInt(hex, 16)) ?? [];
    // Reading the page's own canvas often would make the browser warn.
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy?.drawImage(canvas, 0, 0);
    const data = copy?.getImageData(0, 0, width, height).data ?? [];
    let [count, x, y] = [0, 0, 0];
    for (let at = 0; at < width * height; at++) {
      const isMatch = wanted.every((level, channel) => Math.abs((data[4 * at + channel] ?? 0) - level) < 6);
      if (isMatch && (data[4 * at + 3] ?? 0) > 128) [count, x, y] = [count + 1, x + (at % width), y + at / width];
    }
    return { count, x: x / count / width, y: y / count / height };
  }, colour);

/** @param {Page} page */
const picture = (page) => page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());

/**
 * @param {Page} page
 * @param {() => Promise<unknown>} action
 */
async function assertRedraws(page, action) {
  const earlier = await picture(page);
  await action();
  assert.ok((await picture(page)) !== earlier, String(action));
}

const dump = join(folder, "harbour.pwr");
const link = ["--loss", "0.05", "--budget", "2400"];

test("a replay's report shows its parts, losses, budget and errors, and plays", async () => {
  const { page, summary } = await open("replay", ["replay", ...link]);
  await assertPartsAddUp(page, summary.wire_bytes);
  assert.ok(await page.locator("#timeline path.lost").getAttribute("d"));
  assert.equal(await page.locator("#timeline line.budget").count(), 1);
  assert.equal(await page.locator("#errors svg path").count(), 2);
  assert.match(await textOf(page, "#errors svg"), /0 cm.*\d cm/);

  // The playback is thinned, and still has the tick of the worst.
  assert.match(await textOf(page, "#playback-note"), /One tick in/);
  await page.locator("#pairs .lead").first().click();
  assert.equal(await textOf(page, "#position"), `tick ${summary.max_position_drift_tick}`);

  await assertRedraws(page, () => page.locator("#scrubber").fill("0"));
  assert.equal(await page.locator("#position").textContent(), "tick 0");
  await assertRedraws(page, () => page.locator("#timeline").click());
  await assertRedraws(page, () => page.getByLabel("Zoom in").click());
  await assertRedraws(page, () => page.getByLabel("as sent", { exact: true }).uncheck());
  await assertRedraws(page, () => page.locator("#view").selectOption({ index: 1 }));

  const paused = await page.locator("#position").textContent();
  await page.getByRole("button", { name: "Play" }).click();
  await page.waitForFunction((tick) => document.getElementById("position")?.textContent !== tick, paused);
});

/** A minute in which a car laps a track at 30 m/s, far from a post. A crowd is there for tick 1234 alone. */
function race() {
  const rows = Array.from({ length: 1800 }, (_, tick) => {
    const [angle, half] = [tick / 50, tick / 100 + Math.PI / 4];
    return `${1000 + tick},1,${50 * Math.cos(angle)},${50 * Math.sin(angle)},0,0,0,${Math.sin(half)},${Math.cos(half)}`;
  });
  const others = Array.from({ length: 9 }, (_, index) => `1234,${index + 2},${300 + index},0,0,0,0,0,1`);
  writeFileSync(join(folder, "race.csv"), ["tick,entity,x,y,z,qx,qy,qz,qw", ...rows, ...others].join("\n"));
  return ["replay", join(folder, "race.csv")];
}

test("the link's error stands beside the layout's, and leads to where it happened", async () => {
  const { page, summary } = await open("race", [...race(), "--loss", "0.2"]);
  const [layout, link] = await page.locator("#pairs b").allTextContents();
  assert.ok(Math.abs(Number(layout) - 100 * summary.max_position_error_m) < 0.01);
  assert.ok(Math.abs(Number(link) - 100 * summary.max_position_drift_m) < 1 && Number(link) > 100);

  await page.locator("#pairs .lead").first().click();
  assert.match(await textOf(page, "#chosen"), new RegExp(`^Tick ${summary.max_position_drift_tick}: 0 bytes delivered`));
  assert.match(await textOf(page, "#caption"), new RegExp(`^Entity 1 is received ${link} cm and about \\d+° off.* \\d+ ms behind`));
  assert.ok((await inkOf(page, "--lost")).count > 20);
  assert.ok((await inkOf(page, "--drawn")).count > 0);
  await page.getByLabel("as a player sees it", { exact: true }).uncheck();
  assert.equal((await inkOf(page, "--drawn")).count, 0);
});

/**
 * The frames of a report's first view.
 * @param {Page} page
 */
const framesOf = async (page) => decodeFrames(JSON.parse(await textOf(page, "#data")).playbacks[0]);

test("through losses, the player sees the car on its track where it was a moment ago", async () => {
  const { page } = await open("player", [...race(), "--loss", "0.2"]);
  const frames = (await framesOf(page)).slice(30, 1790);
  const punctual = frames.filter(({ tick, behind, points: [car] }) => {
    const [angle, [x, y]] = [(tick - (behind ?? NaN)) / 50, car?.drawn?.at ?? [NaN, NaN]];
    assert.ok(Math.abs(Math.hypot(x, y) - 50) < 0.3, `off the track at ${tick}`);
    return Math.hypot(x - 50 * Math.cos(angle), y - 50 * Math.sin(angle)) < 0.1;
  });
  // After a run of losses, the presenter draws an entity later still for a while.
  assert.ok(punctual.length > 0.9 * frames.length);
});

test("the player sees axes that are not sent, and every part of a long rig", async () => {
  const rows = Array.from({ length: 20 }, (_, tick) => `${tick},1,${tick},7,3`);
  writeFileSync(join(folder, "rail.csv"), ["tick,entity,x,y,z", ...rows].join("\n"));
  const rail = await open("rail", ["replay", join(folder, "rail.csv"), "--axes", "x"]);
  assert.deepEqual((await framesOf(rail.page))[15]?.points[0]?.drawn?.at.slice(1), [7, 3]);

  const joints = "JOINT link\n{\nOFFSET 0 1 0\nCHANNELS 1 Zrotation\n".repeat(60) + "}\n".repeat(60);
  const frames = `${"5 ".repeat(60)}\n`.repeat(20);
  writeFileSync(join(folder, "coil.bvh"), `HIERARCHY\n${joints}MOTION\nFrame Time: 0.033333\n${frames}`);
  const coil = await open("coil", ["replay", join(folder, "coil.bvh"), "--slots", "all"]);
  const tip = (await framesOf(coil.page))[15]?.points[59];
  assert.ok(tip?.drawn?.at.every((value, axis) => Math.abs(value - (tip.received?.at[axis] ?? NaN)) < 0.01));
});

test("zooming keeps its subject in sight as it moves, and a turn on the spot shows", async () => {
  const { page } = await open("zoom", race());
  for (let step = 0; step < 8; step++) await page.getByLabel("Zoom in").click();
  for (const frame of ["700", "1500"]) {
    await page.locator("#scrubber").fill(frame);
    const { x, y } = await inkOf(page, "--accent");
    assert.ok(Math.hypot(x - 0.5, y - 0.5) < 0.05, `${x}, ${y}`);
  }

  writeFileSync(join(folder, "spin.csv"), "tick,entity,x,y,z,qx,qy,qz,qw\n0,1,0,0,0,0,0,0,1\n1,1,0,0,0,0,0,1,0");
  const spin = await open("spin", ["replay", join(folder, "spin.csv")]);
  await spin.page.getByLabel("as sent", { exact: true }).uncheck();
  const facing = async (/** @type {string} */ frame) => {
    await spin.page.locator("#scrubber").fill(frame);
    return Math.sign((await inkOf(spin.page, "--accent")).x - 0.5);
  };
  assert.deepEqual([await facing("0"), await facing("1")], [1, -1]);
});

test("the busiest tick is named, and keys, a mouse and a finger reach every tick", async () => {
  const { page, summary } = await open("ticks", race(), { viewport: { width: 320, height: 640 }, hasTouch: true });
  const chosen = async () => Number((await textOf(page, "#chosen")).match(/\d+/));
  assert.match(await textOf(page, "#timeline text.busiest"), new RegExp(`tick 1234, ${summary.peak_tick_bytes} bytes`));
  await page.getByRole("button", { name: "tick 1234", exact: true }).click();
  for (const [key, tick] of Object.entries({ ArrowRight: 1235, ArrowLeft: 1234, End: 999 + summary.ticks_run, Home: 1000 })) {
    await page.keyboard.press(key);
    assert.equal(await chosen(), tick, key);
  }
  await page.getByLabel("Next tick").tap();
  assert.deepEqual([await chosen(), await textOf(page, "#position")], [1001, "tick 1001"]);

  for (let step = 0; step < 4; step++) await page.getByLabel("Show fewer ticks").tap();
  const box = await page.locator("#timeline").boundingBox();
  assert.ok(box);
  const [hovered, tapped] = [new Set(), new Set()];
  for (let x = box.x + 45; x < box.x + box.width; x += 15) {
    await page.mouse.move(x, box.y + 100);
    hovered.add(Number((await textOf(page, "#tip")).match(/\d+/)));
    await page.touchscreen.tap(x, box.y + 100);
    tapped.add(await chosen());
  }
  const shown = Array.from({ length: 12 }, (_, tick) => 1000 + tick);
  assert.deepEqual([[...hovered], [...tapped]], [shown, shown]);
});

test("at 320 px no word is broken and no label is cut", async () => {
  const { page } = await open("narrow", [...race(), "--loss", "0.2"], { viewport: { width: 320, height: 640 } });
  const faults = await page.evaluate(() => {
    const broken = [...document.querySelectorAll("h1, th, th bdi")].flatMap(({ firstChild: text }) => {
      if (!(text instanceof Text)) return [];
      return [...text.data.matchAll(/\S+/g)].filter(({ index, 0: word }) => {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        return range.getClientRects().length > 1;
      });
    });
    const cut = [...document.querySelectorAll("svg text, table")].filter((part) => {
      const [own, room] = [part.getBoundingClientRect(), part.parentElement?.getBoundingClientRect()];
      return !room || own.left < room.left - 0.5 || own.right > room.right + 0.5;
    });
    return [...broken.map(String), ...cut.map((part) => part.textContent)];
  });
  assert.deepEqual(faults, []);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

test("joints are ranked with their bits, and those left out are named and drawn beside the real motion", async () => {
  const clip = join(folder, "arm.bvh");
  const joint = (/** @type {string} */ name) => `JOINT ${name}\n{\nOFFSET 0 1 0\nCHANNELS 1 Zrotation\n`;
  const frames = Array.from({ length: 20 }, (_, frame) => `${frame} ${2 * frame} 90 0\n`).join("");
  const joints = ["shoulder", "elbow", "wrist", "finger"].map(joint).join("");
  writeFileSync(clip, `HIERARCHY\n${joints}}\n}\n}\n}\nMOTION\nFrames: 20\nFrame Time: 0.033333\n${frames}`);
  const { page } = await open("joints", ["replay", clip, "--slots", "2", "--precision", "10,5"]);
  assert.match(await textOf(page, "#joints tbody :is(th, td:nth-last-child(2))"), /^elbow 5 shoulder 10$/);
  assert.equal(await textOf(page, "#left-out"), "Left out (2): wrist, finger");
  assert.match(await textOf(page, "#caption"), /finger, which is left out, is received 1\.\d+ units/);
  assert.ok((await inkOf(page, "--lost")).count > 0);
});

test("a game's own dump shows its records and names, with or without transforms", async () => {
  const game = "test --quiet --test cli -- --ignored write_a_dump_in_the_present_format";
  execFileSync("cargo", game.split(" "), { cwd: root, env: { ...process.env, POSEWIRE_DUMPS: folder }, stdio: "pipe" });
  const stored = fileURLToPath(new URL("../../tests/cli/format-1.pwr", import.meta.url));
  for (const [name, file] of Object.entries({ game: "game.pwr", vitals: "vitals.pwr", stored })) {
    const { page, summary } = await open(name, ["inspect", resolve(folder, file)]);
    await assertPartsAddUp(page, summary.wire_bytes);
    assert.match(await textOf(page, "#types th"), /vitals.* health/);
    assert.match(await textOf(page, "#entities th"), /5 <script>/);
    assert.equal(await page.locator("#playback").isVisible(), name !== "vitals");
    assert.equal(await page.locator("#drawn-key").isVisible(), name === "game");
    if (name !== "game") continue;
    assert.ok((await inkOf(page, "--drawn")).count > 0);
    assert.match(await textOf(page, "#caption"), /picture is \d{2,3} ms behind/);
  }
});

test("a dump's report has the replay's parts and no errors", async () => {
  const replay = await open("dumped", ["replay", ...link, "--dump", dump]);
  const { page } = await open("inspect", ["inspect", dump], { colorScheme: "dark" });
  await assertPartsAddUp(page, replay.summary.wire_bytes);
  assert.equal(await page.locator("#types").textContent(), await replay.page.locator("#types").textContent());
  assert.ok(await page.locator("#fidelity").isHidden());
  await assertRedraws(page, () => page.getByLabel("as received", { exact: true }).uncheck());
});

test("names stay text, and the page fits a phone", async () => {
  const name = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!--";
  const clip = join(folder, "<b>clip.bvh");
  const joint = "{\nOFFSET 0 1 0\nCHANNELS 1 Zrotation\n";
  writeFileSync(clip, `HIERARCHY\nROOT ${name}\n${joint}JOINT =1+1\n${joint}}\n}\nMOTION\nFrames: 2\nFrame Time: 0.1\n0 0\n40 50\n`);
  const { page, summary } = await open("phone", ["replay", clip], { viewport: { width: 390, height: 800 } });
  await assertPartsAddUp(page, summary.wire_bytes);
  assert.ok((await page.locator("#types th").allTextContents()).includes(name));
  assert.equal(await page.locator("h1").textContent(), "<b>clip.bvh");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("one row on a link that loses everything still gives a page", async () => {
  const trace = join(folder, "one.csv");
  writeFileSync(trace, "tick,entity,x,y,z,qx,qy,qz,qw\n-5,1,0,0,0,0,0,0,1\n");
  const { page, summary } = await open("hopeless", ["replay", trace, "--loss", "1"]);
  await assertPartsAddUp(page, summary.wire_bytes);
  assert.match((await page.locator("#warnings").textContent()) ?? "", /gave up/);
  assert.doesNotMatch(await page.locator("body").innerHTML().then((all) => all.split("<script")[0] ?? ""), /NaN|Infinity|undefined/);
});
