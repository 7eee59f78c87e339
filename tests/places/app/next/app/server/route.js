import { start } from "../../../by-name.js";

export const dynamic = "force-dynamic";

export async function GET() {
  return Response.json(await start());
}
