import { start } from "../../../by-name.js";

export async function GET() {
  return Response.json(await start());
}
