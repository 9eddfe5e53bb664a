// A pipeline as a safetensors file. docs/pipelines.md has the format.
import { checkOptions } from "../base/arguments.js";
import { checkBytes, type Bytes } from "../base/bytes.js";
import { fail, inPlace, TensorNestError } from "../base/error.js";
import { parseJson } from "../base/json.js";
import { describe } from "../base/objects.js";
import type { Answer } from "../expression/answer.js";
import type { Compiled } from "../expression/compile.js";
import { lookingUp } from "../expression/lookup.js";
import { makeNode, type Named, type PlanNode } from "../expression/node.js";
import { Query } from "../expression/query.js";
import { ENTRIES, PLAN_VERSION, type EntryName } from "../expression/registry.generated.js";
import { placeholderSource } from "../expression/source.js";
import type { TokenizeOptions, TokenizerHandle } from "../expression/tokenizer_handle.js";
import { tokenizing } from "../expression/tokenizing.js";
import { corrupt } from "../formats/tensors/safetensors_file.js";
import { readSealed, writeSealed } from "../formats/tensors/sealed.js";
import { LookupTable } from "../lookup/lookup_table.js";
import type * as core from "../runtime/calls.generated.js";
import { checksumOf } from "../runtime/checksum.js";
import { fieldsInUse } from "../schema/need.js";
import { fieldsFromCore, toSchema, type Schema } from "../schema/schema.js";
import { Tensor } from "../tensor/tensor.js";
import { sourceOver, type Belongings } from "./belongings.js";
import { checkFeatures, type AnyFeature, type NamedFeature } from "./features.js";
import { nodesOf } from "./nodes.js";
import { loadRecords, saveRecords, type SavedRecords } from "./saved_records.js";
import { tensorLoader, TensorWriter, type SavedTensor } from "./saved_tensors.js";
import { loadTokenizer, saveTokenizer, type SavedTokenizer } from "./saved_tokenizers.js";
import { checkCallCount } from "./size.js";

const SEAL = { kind: "Pipeline", version: 1, noun: "saved pipeline" };

interface SavedNode {
  operation: string;
  /** The call as it was written, for messages. */
  label?: string | undefined;
  /** The numbers of earlier nodes. */
  inputs: Record<string, number | number[]>;
  arguments: Record<string, unknown>;
}

interface Description {
  planVersion: number;
  /** The last is the query. */
  nodes: SavedNode[];
  features: [
    name: string,
    feature: Omit<AnyFeature, "fill"> & { label: boolean; fill?: SavedTensor },
  ][];
  tables: SavedTensor[];
  /** Left out where there are none. */
  tokenizers?: SavedTokenizer[] | undefined;
}

type Save = (tensor: Tensor) => SavedTensor;
type Load = (saved: SavedTensor) => Tensor;

const savedPath = ({ steps, rootName }: core.PathQuery) => rootName ?? steps;

/** As a user would give it. */
function savedArgument(
  { kind, value }: core.ArgumentValue,
  parameterKind: string,
  save: Save,
): unknown {
  switch (kind) {
    case "number":
      // JSON has no infinity, and JavaScript writes no negative zero.
      return Object.is(value, -0) ? "-0" : Number.isFinite(value) ? value : String(value);
    case "path":
      return savedPath(value);
    case "paths":
      return value.map(savedPath);
    case "namedPaths":
      return Object.fromEntries(value.map(({ name, path }) => [name, savedPath(path)]));
    case "tensor":
      return save(value as Tensor);
    case "schema": {
      const schema = toSchema(fieldsFromCore(value));
      return parameterKind === "fieldSchema" ? schema.value : schema;
    }
    default:
      return value;
  }
}

const parametersOf = (operation: EntryName): readonly { name: string; kind: string }[] =>
  ENTRIES[operation].parameters;
const kindOf = (operation: EntryName, name: string) =>
  parametersOf(operation).find((parameter) => parameter.name === name)?.kind;

function savedArguments(
  node: PlanNode,
  { needs }: Compiled,
  save: Save,
  numberOf: (answer: Answer) => number,
): Named {
  if (node instanceof Query && !node.previous) {
    const { fields, prensor } = node.source;
    const used = fieldsInUse(fields!, needs.get(node.source) ?? []);
    return { schema: toSchema(fields!), records: prensor && saveRecords(prensor, used, save) };
  }
  const { answer, label } = node as Partial<Query>;
  if (node instanceof Query && answer && !answer.lookup) {
    fail(
      "FAILED_PRECONDITION",
      answer.tokenizing
        ? `${label} runs a template, which is a program and so cannot be saved`
        : `${label} has a callback, which cannot be saved; write it as a formula`,
    );
  }
  const entries = node.values
    .filter(({ value }) => value.kind !== "table")
    .map(({ name, value }) => [
      name,
      value.kind === "external"
        ? numberOf(answer!)
        : savedArgument(value, kindOf(node.operation, name)!, save),
    ]);
  return Object.fromEntries(entries) as Named;
}

/** Of joined records, it keeps only the fields that `compiled` reads. */
export function savePipeline(
  query: Query,
  named: readonly NamedFeature[],
  compiled: Compiled,
): Bytes {
  const { save, outgoing } = new TensorWriter();
  const tables = new Map<LookupTable, number>();
  const tokenizers = new Map<TokenizerHandle, number>();
  const numberIn = <T>(all: Map<T, number>, one: T) =>
    all.get(one) ?? all.set(one, all.size).size - 1;
  const numberOfAnswer = (answer: Answer) =>
    answer.lookup
      ? numberIn(tables, answer.lookup.table)
      : numberIn(tokenizers, answer.tokenizing!.tokenizer);
  const numbers = new Map(nodesOf(query).map((node, number) => [node, number]));
  const numberOf = (node: PlanNode) => numbers.get(node)!;
  const nodes = [...numbers.keys()].map((node): SavedNode => ({
    operation: node.operation,
    label: (node instanceof Query && node.label) || undefined,
    inputs: Object.fromEntries(
      node.inputs.map(({ name, nodes: some }) => [
        name,
        Array.isArray(some) ? some.map(numberOf) : numberOf(some),
      ]),
    ),
    arguments: savedArguments(node, compiled, save, numberOfAnswer),
  }));
  const description: Description = {
    planVersion: PLAN_VERSION,
    nodes,
    features: named.map(({ name, isLabel, feature: { fill, ...rest } }) => [
      name,
      { ...rest, label: isLabel, fill: fill instanceof Tensor ? save(fill) : undefined },
    ]),
    tables: [...tables.keys()].map((table) => {
      const snapshot = table.save();
      return save(new Tensor("uint8", [snapshot.length], snapshot));
    }),
    tokenizers:
      tokenizers.size > 0
        ? [...tokenizers.keys()].map((each) => saveTokenizer(each, save))
        : undefined,
  };
  return writeSealed(SEAL, outgoing, { description: JSON.stringify(description) });
}

/**
 * Stored streams name their pipeline by this. So whatever a later version saves, it must stay the
 * checksum of the bytes that version 1 gives.
 */
export const fingerprintOf = (saved: Uint8Array) => checksumOf(saved);

function refuseNewer(what: string): never {
  fail(
    "UNIMPLEMENTED",
    `the saved pipeline has ${what}, which this release lacks; upgrade tensornest`,
  );
}

class NodeLoader {
  readonly nodes: PlanNode[] = [];

  constructor(
    private readonly load: Load,
    private readonly tables: readonly LookupTable[],
    private readonly tokenizers: readonly TokenizerHandle[],
    private readonly belongings: Belongings,
  ) {}

  add(saved: SavedNode): void {
    checkOptions(saved, ["operation", "label", "inputs", "arguments"], "a node");
    if (!Object.hasOwn(ENTRIES, saved.operation))
      refuseNewer(`the operation ${describe(saved.operation)}`);
    const operation = saved.operation as EntryName;
    for (const name of [...Object.keys(saved.inputs), ...Object.keys(saved.arguments)]) {
      if (!kindOf(operation, name)) refuseNewer(`the argument ${describe(name)} of ${operation}`);
    }
    this.nodes.push(
      operation === "source" ? this.#source(saved.arguments) : this.#step(operation, saved),
    );
  }

  #source({ schema, records }: Named): Query {
    if (records === undefined) return Query.of(placeholderSource(schema as Schema));
    const prensor = loadRecords(records as SavedRecords, schema as Schema, this.load);
    return Query.of(sourceOver(this.belongings.add(prensor)));
  }

  #step(operation: EntryName, { label, inputs, arguments: saved }: SavedNode): PlanNode {
    const earlier = (number: unknown) =>
      (typeof number === "number" && this.nodes[number]) ||
      corrupt(`node ${describe(number)} does not come before it`);
    const given: Record<string, unknown> = { ...inputs };
    for (const [name, value] of Object.entries(saved)) {
      const kind = kindOf(operation, name);
      if (kind === "tensor") given[name] = this.load(value as SavedTensor);
      else given[name] = kind === "number" && typeof value === "string" ? Number(value) : value;
    }
    const [named, answer] = this.#withAnswer(operation, given);
    const self = kindOf(operation, "self") && earlier(inputs.self);
    const node = makeNode(
      operation,
      self || undefined,
      named,
      (numbers) => (Array.isArray(numbers) ? numbers.map(earlier) : earlier(numbers)),
      answer,
    );
    if (kindOf(operation, "self") !== "records") return node;
    if (!(self instanceof Query) || typeof label !== "string") corrupt("it is no step of a query");
    return self.followedBy(node, label.toWellFormed(), answer);
  }

  #withAnswer(operation: EntryName, given: Named): [Named, Answer?] {
    if (operation === "lookup") {
      const options = { onMiss: given.onMiss as never };
      return lookingUp(given.path, this.tables[given.table as number], given.name, options);
    }
    if (operation === "tokenize") {
      const { addSpecialTokens, parseSpecialTokens } = given as TokenizeOptions;
      return tokenizing(this.tokenizers[given.tokenizer as number], {
        addSpecialTokens,
        parseSpecialTokens,
      });
    }
    if (parametersOf(operation).some(({ kind }) => kind === "external"))
      corrupt("it has a callback");
    return [given];
  }
}

/** `finish` checks the whole. What is loaded goes into `belongings`, even if that fails. */
export function loadPipeline<T>(
  bytes: unknown,
  belongings: Belongings,
  finish: (query: Query, features: NamedFeature[]) => T,
): T {
  const { stored, metadata } = readSealed(
    SEAL,
    checkBytes(bytes, "bytes", "a Uint8Array or a buffer"),
  );
  try {
    const load = tensorLoader(stored);
    const saved = parseJson(metadata.description!, "its description") as Description;
    if (saved.planVersion > PLAN_VERSION) refuseNewer(`a plan of version ${saved.planVersion}`);
    checkCallCount(saved.nodes.length); // each counts at least once
    const tables = saved.tables.map((table) =>
      belongings.add(LookupTable.load(load(table).data as Uint8Array)),
    );
    const tokenizers = (saved.tokenizers ?? []).map((each) =>
      belongings.add(loadTokenizer(each, load)),
    );
    const loader = new NodeLoader(load, tables, tokenizers, belongings);
    for (const [number, node] of saved.nodes.entries())
      inPlace(`node ${number}`, () => loader.add(node));
    const query = loader.nodes.at(-1);
    if (!(query instanceof Query)) corrupt("its last node is no query");
    const features = saved.features.map(([name, { fill, ...rest }]) => [
      name,
      { ...rest, ...(fill && { fill: load(fill) }) },
    ]);
    return finish(query, checkFeatures(Object.fromEntries(features)));
  } catch (error) {
    // The checksum is right, so another program wrote the file, and any part may be amiss.
    const isOwn =
      error instanceof TensorNestError && /^(RESOURCE_EXHAUSTED|UNIMPLEMENTED)$/.test(error.code);
    if (isOwn || error instanceof WebAssembly.RuntimeError) throw error;
    corrupt(`the saved pipeline is malformed: ${(error as Error).message}`);
  }
}
