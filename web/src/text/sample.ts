import { fetchFile } from "../loading.js";

const ADDRESS = new URL("../../../examples/tokenizer/tokenizer.json", import.meta.url);

export const fetchSampleTokenizer = () => fetchFile(ADDRESS, "sample-tokenizer.json");
