export type { BodyOf, Condition, Kind, KubeObject, ObjectMeta, ObjectOf } from "./resource/kind.ts";
export type { Duration } from "./time/duration.ts";
export { defineKind } from "./resource/define-kind.ts";
export { k8s } from "./resource/k8s.ts";
export { DefinitionError } from "./resource/names.ts";
export { isReady, readiness, type Readiness } from "./resource/readiness.ts";
export { type DefinedResource, defineResource, type Resource } from "./resource/resource.ts";
/** Zod 4, in the copy that Trimtab reads schemas with. */
export { z } from "zod";
export type { Client } from "./client/client.ts";
export { type ClientOptions, type ConnectedClient, createClient } from "./client/create-client.ts";
export { ApiError } from "./client/errors.ts";
export { ExecError } from "./client/pod/exec.ts";
export type { ExecOptions, ExecResult, PortForward, PortForwardOptions } from "./client/pod/options.ts";
export type { WatchEvent } from "./client/request.ts";
export type { FieldSelector, LabelSelector, Selector } from "./client/selector.ts";

export type {
  AdmissionRecord,
  Cause,
  Diagnosis,
  ErrorInfo,
  LogLevel,
  ObjectRef,
  OperatorEvent,
  RunOutcome,
  RunRecord,
  RunRef,
} from "@trimtab/protocol/record";
export type { Logger } from "./events/logger.ts";
export type { Log } from "./events/log.ts";
export { createOperator, type Operator } from "./operator/operator.ts";
export type { OperatorOptions, RunOptions } from "./operator/options.ts";
export type { Rule } from "./operator/rule.ts";
export type { Plugin, PluginHost } from "./operator/plugin.ts";
export type { ApplyOptions, ClusterContext, Context } from "./definition/context.ts";
export {
  defineController,
  type Controller,
  type ControllerOptions,
  type MaybeInvalid,
} from "./definition/definition.ts";
export { anyKind, type Manifest } from "./definition/any-kind.ts";
export { optional } from "./definition/optional.ts";
export { watch, type Watch } from "./definition/watch.ts";
export { TerminalError, type Wait } from "./definition/outcome.ts";
export { defineConversion } from "./webhook/conversion.ts";
export {
  type AdmissionContext,
  type Admitted,
  defineWebhook,
  type Webhook,
  type WebhookOptions,
} from "./webhook/definition.ts";
export type { WebhookServerOptions } from "./webhook/endpoint.ts";
export type { LeaderElectionOptions } from "./election/options.ts";
