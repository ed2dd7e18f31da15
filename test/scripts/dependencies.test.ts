import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT } from "../support/process.js";

function setUpOn(version: string) {
  const program = `
    Object.defineProperty(process.versions, "node", { value: "${version}" });
    (await import("./scripts/dependencies.js")).installDependencies({ dev: true });`;
  return spawnSync(process.execPath, ["--input-type=module", "--eval", program], { cwd: ROOT, encoding: "utf8" });
}

test.each(["18.20.0", "20.18.3", "21.7.0", "22.11.0"])("Node %s is refused by name", (version) => {
  expect(setUpOn(version)).toMatchObject({ status: 1, stderr: expect.stringContaining(`this is ${version}`) });
});

test.each(["20.19.0", "22.12.0", "24.0.0"])("Node %s is accepted", (version) => {
  expect(setUpOn(version)).toMatchObject({ status: 0, stderr: "" });
});
