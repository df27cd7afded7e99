// Opens the command's reports in Chromium. Set SCREENSHOTS to a folder to keep a picture of each.

/** @import { Browser, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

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
  const command = ["run", "--quiet", "--package", "posewire-cli", "--", ...words, "--json", "--report", file];
  const summary = JSON.parse(execFileSync("cargo", command, { encoding: "utf8", stdio: "pipe" }));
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
  assert.match((await page.locator("#errors").textContent()) ?? "", /up to [\d,.]+ cm while out of date/);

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
