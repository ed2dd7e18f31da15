// Apollo Server, set up by its manual.
import { ApolloServer } from "@apollo/server";
import { startStandaloneServer } from "@apollo/server/standalone";
import { authenticate, createLoader, type PeerContext, resolvers, typeDefs } from "./month-keys.js";

await startStandaloneServer(new ApolloServer<PeerContext>({ typeDefs, resolvers }), {
  listen: { host: "127.0.0.1", port: Number(process.env.PORT) },
  context: async ({ req }) => ({ userId: authenticate(req.headers.authorization), loader: createLoader() }),
});
