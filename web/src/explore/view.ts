// Choosing and reading a file.
import { proxy } from "comlink";
import type { Progress } from "tensornest";
import { connect, type Connection } from "../connect.js";
import { attempt, element, find, messageOf, onFileChosen, onSubmit } from "../dom.js";
import { formatBytes, formatTime, plural } from "../format.js";
import { whenLoaded } from "../loading.js";
import type { Description } from "./model.js";
import { OptionsForm, type TypedOptions } from "./options_form.js";
import { fetchSample, SAMPLE_OPTIONS, SAMPLE_PICKS, SAMPLE_QUERY } from "./sample.js";
import { Workbench } from "./workbench.js";
import type { Explorer } from "./worker.js";

const MOST_WARNINGS = 5;

type Opened = Awaited<ReturnType<Explorer["open"]>>;

const newExplorer = () =>
  connect<Explorer>(new Worker(new URL("worker.ts", import.meta.url), { type: "module" }));

const hint = (text: string, onclick: () => void) =>
  element("button", { type: "button", className: "hint", onclick }, text);

/** One record that holds lists of objects is most likely a wrapper around the real ones. */
const likelyRoots = ({ size, fields }: Description) =>
  fields
    .filter(({ isObject, list, path }) => size === 1 && isObject && list?.length === path.length)
    .slice(0, 3);

/**
 * Each file is read by a new worker. So Cancel can end a read at any point, and the file that is
 * shown stays whole until the next has been read.
 */
class FileOpener {
  readonly alert = find("p", "source-error");
  readonly #options = new OptionsForm();
  #shown: { file: File; workbench: Workbench; close: () => void } | undefined;
  /** The last that was asked for, even if it failed: other options may mend that. */
  #lastFile: File | undefined;
  #reading: AbortController | undefined;

  constructor(
    private readonly sample: File,
    private unused: Connection<Explorer> | undefined,
  ) {}

  open(file: File, options: TypedOptions = {}): void {
    if (file !== this.#lastFile) this.#options.reset();
    this.#options.fill(options);
    this.#lastFile = file;
    attempt(this.alert, () => this.read(false));
  }

  /** With `keepsSteps`, those of the same file stay as far as they still fit. */
  async read(keepsSteps: boolean): Promise<void> {
    const file = this.#lastFile!;
    this.cancel();
    const { signal } = (this.#reading = new AbortController());
    find("progress", "progress").removeAttribute("value");
    find("div", "loading").hidden = false;
    try {
      await this.#readInWorker(file, keepsSteps, signal);
    } catch (cause) {
      if (signal.aborted) return;
      this.cancel();
      const message = messageOf(cause).replace(`read: ${file.name}: `, "");
      this.#options.pointOut([message]);
      throw new Error(`${file.name} was not opened: ${message}`, { cause });
    }
  }

  cancel(): void {
    this.#reading?.abort();
    find("div", "loading").hidden = true;
  }

  async #readInWorker(file: File, keepsSteps: boolean, signal: AbortSignal): Promise<void> {
    const reading = this.#options.read();
    const starting = this.unused ?? newExplorer();
    this.unused = undefined;
    const { api, close } = await starting;
    signal.onabort = close;
    if (signal.aborted) close();
    const onProgress = ({ bytes }: Progress) => {
      find("progress", "progress").value = bytes / (file.size || 1);
    };
    const opened = await api.open(file, reading, proxy(onProgress));
    this.#reading = undefined;
    find("div", "loading").hidden = true;

    const earlier = this.#shown;
    earlier?.close();
    const workbench = new Workbench(api, opened.origin, opened.description);
    this.#shown = { file, workbench, close };
    if (keepsSteps && file === earlier?.file) workbench.goOnFrom(earlier.workbench);
    else workbench.start(file === this.sample ? SAMPLE_PICKS : []);
    this.#report(file, opened, workbench);
  }

  #report(file: File, { origin, description, time, warnings }: Opened, workbench: Workbench): void {
    const shown = warnings.slice(0, MOST_WARNINGS);
    this.#options.pointOut(shown);
    if (warnings.length > shown.length)
      shown.push(`and ${plural(warnings.length - shown.length, "more warning")}`);
    find("p", "status").replaceChildren(
      element("b", {}, file.name),
      `: ${plural(description.size, "record")}, ${formatBytes(file.size)}, read in ${formatTime(time)}.`,
      ...shown.map((text) => element("small", { className: "warning" }, text)),
    );
    const roots = origin.kind === "files" && !origin.options.root ? likelyRoots(description) : [];
    const { title, steps, picks } = SAMPLE_QUERY;
    find("div", "hints").replaceChildren(
      ...roots.map(({ label }) =>
        hint(`Take the records from ${label}`, () => this.open(file, { root: label })),
      ),
      ...(file === this.sample && origin.options.root === SAMPLE_OPTIONS.root
        ? [hint(title, () => workbench.replaceSteps(steps, picks))]
        : []),
    );
  }
}

/** Gives what opens a file. */
export async function startExplore(): Promise<(file: File) => void> {
  const { sample, explorer } = await whenLoaded("explore", async () => ({
    sample: await fetchSample(),
    explorer: await newExplorer(),
  }));
  const opener = new FileOpener(sample, explorer);
  const open = (file: File) => opener.open(file);
  const openSample = () => opener.open(sample, SAMPLE_OPTIONS);
  onFileChosen("file", open);
  onSubmit("options-form", opener.alert, () => opener.read(true));
  find("button", "sample").onclick = openSample;
  find("button", "cancel").onclick = () => opener.cancel();
  openSample();
  return open;
}
