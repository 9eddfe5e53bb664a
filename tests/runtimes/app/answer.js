import * as tensornest from "tensornest";
import * as text from "tensornest/text";
import job from "./job.cjs";

export const answer = () => job(tensornest, text);
