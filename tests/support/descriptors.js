// Descriptor sets, without protoc.
import { create, createFileRegistry, fromBinary, toBinary } from "@bufbuild/protobuf";
import { FieldDescriptorProto_Type, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

/** From "repeated int32 name = 1". A type is a scalar, a message's full name, or "group:NAME" or "enum:NAME". */
export function fieldOf(text, more) {
  const [, label, kind, type, name, number] =
    /^(repeated |required )?(?:(\w+):)?(\S+) (\w+) = (\d+)$/.exec(text);
  const scalar = !kind && FieldDescriptorProto_Type[type.toUpperCase()];
  return {
    name,
    jsonName: name,
    number: Number(number),
    label: { "repeated ": 3, "required ": 2 }[label] ?? 1,
    type: scalar || FieldDescriptorProto_Type[(kind ?? "message").toUpperCase()],
    ...(!scalar && { typeName: `.${type}` }),
    ...more,
  };
}

export const messageOf = (name, fields, more) => ({
  name,
  field: fields.map((field) => (typeof field === "string" ? fieldOf(field) : field)),
  ...more,
});

export const entryOf = (name, key, value) =>
  messageOf(name, [`${key} key = 1`, `${value} value = 2`], { options: { mapEntry: true } });

export const descriptorSetOf = (...file) =>
  toBinary(FileDescriptorSetSchema, create(FileDescriptorSetSchema, { file }));

export const registryOf = (descriptorSet) =>
  createFileRegistry(fromBinary(FileDescriptorSetSchema, descriptorSet));
