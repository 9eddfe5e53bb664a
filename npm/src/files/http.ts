// Range requests, by RFC 9110.
import { fail, invalid, TensorNestError } from "../base/error.js";
import { messageOf } from "../base/library.js";
import { failChanged, type Range, type RangeReader } from "./ranges.js";

const RETRY_DELAYS_MS = [100, 400, 1600];
const LONGEST_RETRY_AFTER_MS = 10_000;
const MOST_AT_ONCE = 6;
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];

class Transient extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener("abort", end);
  });
}

const versionOf = ({ headers }: Response) => headers.get("ETag") ?? headers.get("Last-Modified");

/** Hidden from a page of another origin, unless the server exposes it. */
function contentRange({ headers }: Response) {
  const [, start, total] =
    /^bytes (?:(\d+)-\d+|\*)\/(\d+|\*)$/.exec(headers.get("Content-Range") ?? "") ?? [];
  return {
    start: start ? Number(start) : undefined,
    total: total && total !== "*" ? Number(total) : undefined,
  };
}

export async function openUrl(
  address: string | Request,
  signal?: AbortSignal,
): Promise<RangeReader> {
  let template: Request;
  try {
    template = new Request(address);
  } catch (error) {
    invalid(`the source is not an address that can be fetched (${messageOf(error)})`);
  }
  // A query may hold a secret.
  const name = template.url.replace(/[?#].*/s, "");

  async function request<T>(
    range: Range | undefined,
    use: (response: Response) => Promise<T> | T,
    signal?: AbortSignal,
  ): Promise<T> {
    const headers = new Headers(template.headers);
    if (range) headers.set("Range", `bytes=${range.start}-${range.end - 1}`);
    for (let attempt = 0; ; attempt++) {
      let response: Response | undefined;
      try {
        response = await fetch(template, {
          method: range ? "GET" : "HEAD",
          headers,
          signal,
          cache: "no-store",
        });
        const { status } = response;
        if (TRANSIENT_STATUSES.includes(status)) {
          throw new Transient(
            `status ${status}`,
            1000 * Number(response.headers.get("Retry-After")) || 0,
          );
        }
        if (!response.ok && status !== 416) invalid(`${name} cannot be read (status ${status})`);
        return await use(response);
      } catch (error) {
        signal?.throwIfAborted();
        if (error instanceof TensorNestError) throw error;
        const delay = RETRY_DELAYS_MS[attempt];
        if (delay === undefined) {
          fail(
            "FAILED_PRECONDITION",
            `${name} could not be read in ${attempt + 1} tries (${messageOf(error)})`,
          );
        }
        const asked =
          error instanceof Transient ? Math.min(error.retryAfterMs, LONGEST_RETRY_AFTER_MS) : 0;
        await pause(Math.max(delay, asked), signal);
      } finally {
        if (response && !response.bodyUsed) response.body?.cancel().catch(() => undefined);
      }
    }
  }

  function refuseWhole(): never {
    fail(
      "FAILED_PRECONDITION",
      `the server of ${name} ignores Range and sends the whole file; use one that supports range requests, or download the file first`,
    );
  }

  // Not HEAD at first, which a signed address does not allow.
  const probe = await request(
    { start: 0, end: 1 },
    (response) => {
      const isEmpty = response.status === 416 || response.headers.get("Content-Length") === "0";
      if (!isEmpty && response.status !== 206) refuseWhole();
      return { size: isEmpty ? 0 : contentRange(response).total, version: versionOf(response) };
    },
    signal,
  );
  const size =
    probe.size ??
    (await request(
      undefined,
      ({ headers }) =>
        Number(
          headers.get("Content-Length") ??
            fail(
              "FAILED_PRECONDITION",
              `the server of ${name} does not tell its size; have it expose Content-Range`,
            ),
        ),
      signal,
    ));

  const readOne = (range: Range, signal?: AbortSignal) =>
    request(
      range,
      async (response) => {
        const { start = range.start, total = size } = contentRange(response);
        if (response.status === 416 || total !== size || versionOf(response) !== probe.version)
          failChanged(name);
        if (response.status !== 206) refuseWhole();
        const bytes = new Uint8Array(await response.arrayBuffer());
        if (start === range.start && bytes.length === range.end - range.start) return bytes;
        throw new Transient(
          `it sent ${bytes.length} bytes from ${start}, for ${range.end - range.start} from ${range.start}`,
        );
      },
      signal,
    );

  async function read(ranges: readonly Range[], signal?: AbortSignal): Promise<Uint8Array[]> {
    const results: Uint8Array[] = [];
    // The workers share one iterator, which a failure in any of them closes.
    const queue = (function* () {
      yield* ranges.entries();
    })();
    const work = async () => {
      for (const [i, range] of queue) results[i] = await readOne(range, signal);
    };
    await Promise.all(Array.from({ length: MOST_AT_ONCE }, work));
    return results;
  }

  return { name, size, version: probe.version ?? undefined, worthSkipping: 1 << 18, read };
}
