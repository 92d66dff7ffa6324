import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
if (!executablePath) throw new Error("Install Chromium, or give its path in CHROMIUM.");

/** How Playwright starts the system's Chromium. */
export const LAUNCH = { executablePath, args: ["--disable-gpu"] };
