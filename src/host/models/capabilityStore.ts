import type * as vscode from 'vscode';
import {
  isFinishReasonEntry,
  isFresh,
  type CapabilityCache,
  type EndpointCapabilities,
} from '../../core/llm/http/capabilityCache';

const stateKey = 'learned';

const readEntries = (globalState: vscode.Memento) =>
  globalState.get<Record<string, EndpointCapabilities>>(stateKey, {});

const selectEntries = (globalState: vscode.Memento, isKept: (entry: EndpointCapabilities) => boolean) =>
  Object.fromEntries(Object.entries(readEntries(globalState)).filter(([, entry]) => isKept(entry)));

export const createCapabilityCache = (globalState: vscode.Memento): CapabilityCache => ({
  get: (key) => readEntries(globalState)[key],
  set: (key, entry) => void globalState.update(stateKey, { ...selectEntries(globalState, isFresh), [key]: entry }),
});

/** Starts empty, and stores only whether the server sent a finish reason. */
export function createConnectionTestCache(globalState: vscode.Memento): CapabilityCache {
  const entries = new Map<string, EndpointCapabilities>();
  return {
    get: (key) => entries.get(key),
    set(key, entry) {
      entries.set(key, entry);
      if (isFinishReasonEntry(entry)) createCapabilityCache(globalState).set(key, entry);
    },
  };
}

/** Keeps which servers send finish reasons, because the next reply is judged by that. */
export const clearCapabilities = (globalState: vscode.Memento): Thenable<void> =>
  globalState.update(stateKey, selectEntries(globalState, isFinishReasonEntry));
