import puppeteer from "puppeteer-core";
import { findOnPath } from "../../npm/scripts/shell.js";

const PROGRAMS = {
  chrome: ["chromium", "chromium-browser", "google-chrome", "chrome"],
  firefox: ["firefox-esr", "firefox"],
};

/** Gives what launches it, or else nothing and a notice. CI may not skip a browser. */
export function findBrowser(browser) {
  const executablePath = PROGRAMS[browser].map(findOnPath).find(Boolean);
  if (!executablePath) {
    const problem = `none of ${PROGRAMS[browser].join(", ")} is on PATH`;
    if (process.env.CI) throw new Error(`CI needs each browser, but ${problem}.`);
    console.warn(`Skipping some browser tests: ${problem}.`);
    return undefined;
  }
  const args = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return ({ flags = [], ...options } = {}) =>
    puppeteer.launch({
      browser,
      executablePath,
      args: browser === "chrome" ? [...args, ...flags] : [],
      ...options,
    });
}

/** A new tab, with a list that collects its warnings and errors. */
export async function watchedPage(browser) {
  const page = await browser.newPage();
  const complaints = [];
  page.on("console", (message) => {
    if (/^(error|warn)/.test(message.type())) complaints.push(message.text());
  });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => {
    complaints.push(`a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  return { page, complaints };
}
