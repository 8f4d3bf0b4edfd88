import * as vscode from 'vscode';
import { formatSettingName } from '../../shared/errorMessages';
import { t } from '../../shared/l10n';
import { back, showInput } from '../ui/quickInput';
import { showNotification } from '../ui/notifications';
import { ModelFactory, getHostLabel, formatProfileError } from '../models/modelFactory';
import type { SelectedModel } from '../jobs/jobRunner';
import { normalizeApiKey, validateApiKey, ApiKeyStore } from '../settings/apiKeyStore';
import { getActiveProfile, isHttpProfile, isProfileComplete, saveProfile, type Profile } from '../settings/profiles';
import { runSetupWizard } from './wizard';
import { switchProfile } from './profilePicker';
import { testConnection } from './testConnection';

/** The commands that need an API key or a connection. Loaded lazily, so that activation loads no HTTP code. */
export class EndpointService {
  private readonly apiKeyStore: ApiKeyStore;
  private readonly modelFactory: ModelFactory;

  constructor({ secrets, globalState }: vscode.ExtensionContext) {
    this.apiKeyStore = new ApiKeyStore(secrets);
    this.modelFactory = new ModelFactory(globalState, this.apiKeyStore);
  }

  /** Returns the active profile, after running the setup wizard if it is incomplete. */
  async ensureProfile(): Promise<Profile> {
    const profile = getActiveProfile();
    if (isProfileComplete(profile)) return profile;
    await runSetupWizard(profile, this.apiKeyStore, this.modelFactory);
    return getActiveProfile();
  }

  async selectModel(): Promise<SelectedModel> {
    const profile = await this.ensureProfile();
    const model = await this.modelFactory.createModel(profile);
    return {
      model,
      host: getHostLabel(profile),
      outputLimitSetting: isHttpProfile(profile) ? formatSettingName(profile.name, 'maxOutputTokens') : undefined,
      formatError: (error) => formatProfileError(profile, error),
    };
  }

  fetchDestinationLabel(profile: Profile, signal: AbortSignal): Promise<string> {
    return this.modelFactory.fetchDestinationLabel(profile, signal);
  }

  async setUp(profile = getActiveProfile()): Promise<void> {
    await runSetupWizard(profile, this.apiKeyStore, this.modelFactory);
    showNotification('info', t('Precis is ready. Select some text and run "Precis: Summarize Selection".'));
  }

  switchProfile(): Promise<void> {
    return switchProfile(this.apiKeyStore, (profile) => this.setUp(profile));
  }

  async testConnection(profile: Profile, signal: AbortSignal): Promise<void> {
    await testConnection(profile, this.modelFactory, signal);
  }

  async setApiKey(): Promise<void> {
    const profile = getActiveProfile();
    // A key is stored by origin, so `baseUrl` must be set first.
    if (!isHttpProfile(profile) || !profile.baseUrl) return this.setUp(profile);
    const host = getHostLabel(profile);
    const input = await showInput({
      title: t('Set API Key'),
      prompt: t('The API key for {0}. It is kept in secret storage.', host),
      placeholder: t('Leave empty to remove the stored key'),
      password: true,
      validate: validateApiKey,
    });
    if (input === back) return;
    const apiKey = normalizeApiKey(input);
    await this.apiKeyStore.storeKey(profile, apiKey);
    // `apiKeyEnv` would otherwise take precedence over the stored key.
    if (apiKey && profile.apiKeyEnv) await saveProfile({ ...profile, apiKeyEnv: '' });
    showNotification('info', apiKey ? t('The key for {0} is saved.', host) : t('The key for {0} is removed.', host));
  }

  async close(): Promise<void> {
    this.apiKeyStore.dispose();
    await this.modelFactory.close();
  }
}
