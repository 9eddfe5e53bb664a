// Pipelines that are wide or long, and the builds of them that the core keeps.
import { Dataset, tensor } from "tensornest";
import { expect, test } from "vitest";
import { errorOf, fromRecords, keep, numbers } from "../../support/helpers.js";

const listOf = (length, make) => Array.from({ length }, (_, i) => make(i));
const valuesOf = (dataset, options) => Array.from(dataset.iterator(options), numbers);

test("a concat of thousands of datasets and maps gives each element in turn", () => {
  const parts = listOf(3000, (i) => {
    const part = Dataset.range(3 * i + 3).slice(3 * i);
    return i % 2 ? part.map((x) => x) : part;
  });
  expect(valuesOf(Dataset.concat(parts).batch(7)).flat()).toEqual(listOf(9000, (i) => i));
});

test("more pipelines than are kept can take turns", () => {
  const iterators = listOf(20, (i) =>
    Dataset.range(i + 5)
      .slice(i)
      .iterator(),
  );
  for (let step = 0; step < 5; step++)
    expect(iterators.map((each) => numbers(each.next().value))).toEqual(
      listOf(20, (i) => i + step),
    );
});

test.each([
  ["records", () => fromRecords([{ x: 1 }, { x: 2 }]), (it) => Dataset.fromPrensor(it, { x: "x" })],
  ["tensors", () => keep(Dataset.fromTensors(tensor([1, 2]))), (it) => it],
  ["a result", () => keep(Dataset.range(2).materialize()), (it) => it.dataset],
])("a pipeline that was read many times ends with its %s", (_, make, datasetOf) => {
  const owner = make();
  const dataset = datasetOf(owner).repeat(3);
  expect([...dataset]).toHaveLength(6);
  owner.dispose();
  expect(errorOf(() => dataset.get(0))).toMatch(/^FAILED_PRECONDITION: .*disposed/);
});

function filtered() {
  let dataset = Dataset.range(40).shuffle({ seed: 1 });
  for (const divisor of [2, 3, 5]) dataset = dataset.filter((x) => numbers(x) % divisor > 0);
  return dataset;
}

test("a chain of filters keeps its released orders, and resumes from a released state", () => {
  const { orders, state } = {
    orders: [
      [13, 19, 11, 7, 29, 37, 23, 17, 31, 1],
      [31, 29, 17, 37, 19, 11, 1, 13, 23, 7],
    ],
    state: { version: 1, pipeline: "f40ad0ad79815077", epoch: 1, position: 2 },
  };
  expect([0, 1].map((epoch) => valuesOf(filtered(), { epoch }))).toEqual(orders);
  expect(valuesOf(filtered(), { from: state })).toEqual(orders[1].slice(2));
});
