"use client";
import { useEffect } from "react";
import { start } from "../../../by-name.js";

export default function Page() {
  useEffect(() => {
    globalThis.outcome = start();
  }, []);
  return null;
}
