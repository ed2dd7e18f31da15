// The example's gateway and accounts subgraph, in front of a subgraph that the benchmark has started.
import { startAccounts } from "../examples/gateway/accounts.js";
import { startGateway } from "../examples/gateway/gateway.js";

const { DAYBIT_JWT_SECRET, DAYBIT_SERVICE_KEY, DAYBIT_URL, PORT } = process.env;
const accounts = await startAccounts(DAYBIT_JWT_SECRET!);
await startGateway({
  accountsUrl: accounts.url,
  daybitUrl: DAYBIT_URL!,
  serviceKey: DAYBIT_SERVICE_KEY!,
  port: Number(PORT),
});
