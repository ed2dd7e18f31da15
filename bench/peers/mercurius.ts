// Mercurius with graphql-jit, set up by its manual. With --shared-batches, one loader serves all requests.
import Fastify from "fastify";
import mercurius, { type IResolvers } from "mercurius";
import { authenticate, createLoader, resolvers, typeDefs } from "./month-keys.js";

const shared = process.argv.includes("--shared-batches") ? createLoader({ batchScheduleFn: setImmediate }) : undefined;

const app = Fastify();
await app.register(mercurius, {
  schema: typeDefs,
  resolvers: resolvers as unknown as IResolvers,
  jit: 1,
  context: (request) => ({ userId: authenticate(request.headers.authorization), loader: shared ?? createLoader() }),
});
await app.listen({ host: "127.0.0.1", port: Number(process.env.PORT) });
