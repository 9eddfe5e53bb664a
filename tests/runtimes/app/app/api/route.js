import { answer } from "../../answer.js";

export const GET = async () => new Response(await answer());
