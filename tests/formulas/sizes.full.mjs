import { testOnWebGpu } from "./suite.mjs";

testOnWebGpu(["reductions", "products"]);
