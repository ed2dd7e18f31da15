// npm runs this after an install in the checkout, before `npm pack`, and when daybit is installed from a git URL.
import { hasDependencies } from "./dependencies.js";
import { buildIfStale } from "./parts.js";

const isInstall = ["ci", "install", "prune"].includes(process.env.npm_command);
const toolsWereOmitted = isInstall && process.env.NODE_ENV === "production" && !hasDependencies({ dev: true });

if (!toolsWereOmitted) buildIfStale();
