import { answer } from "./answer.js";

answer().then(console.log);
