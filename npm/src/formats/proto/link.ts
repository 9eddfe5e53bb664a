// descriptor.proto allows more than protoc writes, and @bufbuild/protobuf takes only the latter.
import type {
  DescriptorProto,
  FieldDescriptorProto,
  FileDescriptorProto,
} from "@bufbuild/protobuf/wkt";

// As descriptor.proto numbers them.
export const [GROUP, MESSAGE, ENUM] = [10, 11, 14];

/** Gives each type's name in full, and the kind of type to a field that has only the name. */
export function resolveNames(files: readonly FileDescriptorProto[]): void {
  const kinds = new Map<string, number>();
  const uses: { scope: string; fields: FieldDescriptorProto[] }[] = [];

  function declare(scope: string, within: FileDescriptorProto | DescriptorProto): void {
    const [messages, fields] =
      "field" in within ? [within.nestedType, within.field] : [within.messageType, []];
    uses.push({ scope, fields: [...fields, ...within.extension] });
    for (const { name } of within.enumType) kinds.set(`${scope}.${name}`, ENUM);
    for (const message of messages) {
      kinds.set(`${scope}.${message.name}`, MESSAGE);
      declare(`${scope}.${message.name}`, message);
    }
  }

  /** The innermost scope that has it wins. */
  function inFull(name: string, scope: string): string {
    if (name.startsWith(".")) return name;
    if (scope === "" || kinds.has(`${scope}.${name}`)) return `${scope}.${name}`;
    return inFull(name, scope.slice(0, scope.lastIndexOf(".")));
  }

  for (const file of files) declare(file.package && `.${file.package}`, file);
  for (const { scope, fields } of uses) {
    for (const field of fields) {
      if (field.extendee) field.extendee = inFull(field.extendee, scope);
      if (!field.typeName) continue;
      field.typeName = inFull(field.typeName, scope);
      const isGroup = (field.type as number) === GROUP;
      if (!isGroup) Object.assign(field, { type: kinds.get(field.typeName) ?? MESSAGE });
    }
  }
}

/** A set may list its files in any order, and twice where two sets were joined. */
export function importsFirst(files: readonly FileDescriptorProto[]): FileDescriptorProto[] {
  const unplaced = new Map(files.map((file) => [file.name, file]));
  const ordered: FileDescriptorProto[] = [];
  function place(name: string): void {
    const file = unplaced.get(name);
    if (!file) return;
    unplaced.delete(name);
    file.dependency.forEach(place);
    ordered.push(file);
  }
  for (const { name } of files) place(name);
  return ordered;
}
