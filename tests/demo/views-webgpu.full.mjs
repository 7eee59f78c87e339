import { testViews } from "./support/views.mjs";

testViews("webgpu");
