// For Node, Deno and bundlers.
import { createEngine, StrewError, scatter } from "strew";
import { sageConv } from "strew/nn";
import { probe } from "./probe.js";

export const start = () => probe({ scatter, createEngine, StrewError, sageConv });
