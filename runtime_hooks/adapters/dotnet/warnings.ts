import type { Session } from "../../session";

export function warnUnprofiled(session: Session, reason: string, remedy: string): void {
  session.warn("dotnet-unsupported", `This .NET app's C# runs unprofiled, because ${reason}. ${remedy}`);
}

export function warnUnrecognised(session: Session, detail: string): void {
  warnUnprofiled(
    session,
    `its runtime was not recognised: ${detail}`,
    "Use .NET 8, 9 or 10, or upgrade wasmscope; --native still shows the runtime's wasm functions.",
  );
}
