import { checkSize } from "../base/arguments.js";
import { ERROR_CODES, fail } from "../base/error.js";
import { copyAcross } from "./copy.js";
import { core, heap, heapAs, heapWords, type Core } from "./core.js";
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
  const reply = new Reply(heapWords(), address);
  const status = reply.word();
  if (status === 0) return reply;
  const text = reply.string();
  fail(ERROR_CODES[status - 1]!, reply.flag() ? [text, reply.word(), reply.string()] : text);
}

function send(module: Core, { words, staged }: Request): void {
  const address = module.beginRequest(words.length);
  if (address === 0) openReply(module);
  const target = heapWords();
  for (let i = 0, at = address >>> 2; i < words.length; i++) target[at + i] = words[i]!;
  for (const tensor of staged) stage(module, tensor);
}

function stage(module: Core, { dtypeIndex, size, data, isRaw, offsets, pieces }: Staged): void {
  const textBytes = offsets ? checkSize(offsets[size], "a tensor's size") : 0;
  const targets = module.stageTensor(dtypeIndex, size, textBytes) >>> 2;
  if (targets === 0) openReply(module);
  const words = heapWords();
  const address = words[targets]!;
  if (offsets) {
    const target = new Uint8Array(heap(), address, textBytes);
    copyAcross(target, data);
    pieces?.forEach((piece, i) => piece && copyAcross(target, piece, offsets[i]));
    copyAcross(words, offsets, words[targets + 1]! >>> 2);
  } else if (isRaw) {
    copyAcross(new Uint8Array(heap(), address, data.length), data);
  } else {
    copyAcross(heapAs(dtypeIndex), data, address / data.BYTES_PER_ELEMENT);
  }
}
