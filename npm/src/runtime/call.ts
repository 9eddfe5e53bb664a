import { checkSize } from "../base/arguments.js";
import { ERROR_CODES, fail } from "../base/error.js";
import { core, heap, type Core } from "./core.js";
import { Reply } from "./reply.js";
import type { Request, Staged } from "./request.js";

/**
 * Sends `request`, runs `invoke`, and reads the reply. The core holds one call at a time, so
 * neither callback may run a user's code.
 */
export function callCore<Returned, Result>(
  request: Request | undefined,
  invoke: (core: Core) => Returned,
  read: (reply: Reply, returned: Returned) => Result,
): Result {
  const module = core();
  try {
    if (request) send(module, request);
    const returned = invoke(module);
    return read(openReply(module), returned);
  } finally {
    module.endCall();
  }
}

/** The same, for a call that writes no reply. */
export function runCore<Returned>(
  request: Request | undefined,
  invoke: (core: Core) => Returned,
): Returned {
  return callCore(request, invoke, (_, returned) => returned);
}

/** For a call made without `callCore`, once its result has shown that it failed. */
export function throwCoreError(): void {
  runCore(undefined, () => undefined);
}

function openReply(module: Core): Reply {
  const address = module.replyAddress();
  const reply = new Reply(heap(), address);
  const status = reply.word();
  if (status !== 0) fail(ERROR_CODES[status - 1]!, reply.string());
  return reply;
}

function send(module: Core, { words, staged }: Request): void {
  const address = module.beginRequest(words.length);
  if (address === 0) openReply(module);
  new Uint32Array(heap(), address, words.length).set(words);
  for (const tensor of staged) stage(module, tensor);
}

function stage(module: Core, { dtypeIndex, size, bytes, offsets, pieces }: Staged): void {
  const length = offsets?.[size] ?? bytes.length;
  const targets = module.stageTensor(dtypeIndex, size, checkSize(length, "a tensor's size"));
  if (targets === 0) openReply(module);
  const memory = heap();
  const addresses = new Uint32Array(memory, targets, 2);
  const target = new Uint8Array(memory, addresses[0], length);
  target.set(bytes);
  pieces?.forEach((piece, i) => piece && target.set(piece, offsets![i]));
  if (offsets) new Uint32Array(memory, addresses[1], offsets.length).set(offsets);
}
