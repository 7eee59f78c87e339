import { testVisits } from "./support/visits.mjs";

testVisits(390);
