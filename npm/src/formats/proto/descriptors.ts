import type { DescMessage, FileRegistry } from "@bufbuild/protobuf";
import { expected } from "../../base/arguments.js";
import { checkBytes } from "../../base/bytes.js";
import { invalid } from "../../base/error.js";
import { failToLoad, messageOf } from "../../base/library.js";
import { describe } from "../../base/objects.js";
import { checksumOf } from "../../runtime/checksum.js";
import { importsFirst, resolveNames } from "./link.js";

export interface MessageType {
  registry: FileRegistry;
  root: DescMessage;
}

const HOW_TO_MAKE = "make it with `protoc --include_imports --descriptor_set_out=FILE`";

// A server reads many small inputs with one set, which takes longer to load than they do to read.
let lastLoaded: { checksum: string; registry: FileRegistry } | undefined;

export async function findMessageType(descriptorSet: unknown, name: unknown): Promise<MessageType> {
  const bytes = checkBytes(descriptorSet, "descriptorSet", "the bytes of a FileDescriptorSet");
  if (typeof name !== "string") expected("message", "the full name of a message type", name);
  const checksum = checksumOf(bytes);
  // A copy is loaded, since the bytes may change during the wait and would spoil what is kept.
  const { registry } = (lastLoaded =
    lastLoaded?.checksum === checksum
      ? lastLoaded
      : { checksum, registry: await load(new Uint8Array(bytes)) });
  const root = registry.getMessage(name.replace(/^\./, ""));
  if (root) return { registry, root };
  const names = [...registry]
    .filter(({ kind }) => kind === "message")
    .map(({ typeName }) => typeName);
  const alike = names.filter((each) =>
    each.toLowerCase().endsWith(name.split(".").at(-1)!.toLowerCase()),
  );
  const listed = alike.length > 0 ? alike : names;
  invalid(
    `descriptorSet has no message ${describe(name)}; it has ${listed.slice(0, 8).join(", ") || "none"}` +
      (names.length > Math.min(listed.length, 8) ? ", …" : ""),
  );
}

async function loadProtobuf() {
  try {
    return [await import("@bufbuild/protobuf"), await import("@bufbuild/protobuf/wkt")] as const;
  } catch (error) {
    failToLoad("@bufbuild/protobuf", error);
  }
}

async function load(bytes: Uint8Array): Promise<FileRegistry> {
  const [{ createFileRegistry, fromBinary }, { FileDescriptorSetSchema }] = await loadProtobuf();
  try {
    const set = fromBinary(FileDescriptorSetSchema, bytes);
    resolveNames(set.file);
    return createFileRegistry({ ...set, file: importsFirst(set.file) });
  } catch (error) {
    invalid(`descriptorSet is not a whole FileDescriptorSet (${messageOf(error)}); ${HOW_TO_MAKE}`);
  }
}
