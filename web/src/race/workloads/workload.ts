import { seededRandom } from "../../random.js";

export interface Workload {
  title: string;
  about: string;
  /** The first is tensornest. Each gives a number that depends on its work, and all must agree. */
  contenders: { name: string; run: () => number }[];
  dispose?: () => void;
}

const random = seededRandom(1);
export const below = (bound: number) => Math.floor(random() * bound);
export const listOf = <T>(length: number, make: (i: number) => T) =>
  Array.from({ length }, (_, i) => make(i));
