"use client";
import { createElement, useEffect, useState } from "react";
import { answer } from "../../answer.js";

export default function Page() {
  const [outcome, setOutcome] = useState();
  useEffect(() => void answer().then(setOutcome, (error) => setOutcome(error.stack)), []);
  return outcome && createElement("output", null, outcome);
}
