// Loaded into a child with --import. Its clock runs ahead of the real one by the milliseconds in a file.
import { readFileSync } from "node:fs";

const realNow = Date.now;
Date.now = () => realNow() + Number(readFileSync(process.env.DAYBIT_TEST_CLOCK_FILE, "utf8"));
