import { test } from "node:test";
import { useDemo } from "./support/page.mjs";
import { testViews } from "./support/views.mjs";
import { ownModel } from "./support/your-model.mjs";

testViews("webgpu");

const visit = useDemo();
test("your model, on webgpu", () => visit({ backend: "webgpu" }, ownModel));
