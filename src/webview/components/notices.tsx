import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { getErrorActionTitle } from '../../shared/errorMessages';
import type { UserError } from '../../shared/errors';
import { t } from '../../shared/l10n';
import type { FailedRetry, TurnResult } from '../../shared/protocol';
import { getAvailableActions } from '../../shared/runState';
import { formatIncompleteResult, formatLengthViolation } from '../../shared/statusMessages';
import { postToHost } from '../state/hostApi';
import { Button, Icon, LinkButton } from './controls';

interface NoticeProps {
  className: string;
  icon: string;
  title: string;
  userError?: UserError;
  /** Buttons that start a run. */
  children?: ComponentChildren;
}

function Notice({ className, icon, title, userError, children }: NoticeProps) {
  return (
    <div class={`notice ${className}`}>
      <Icon name={icon} />
      <div>
        <p class="notice-title">{title}</p>
        {userError && <p>{userError.message}</p>}
        <div class="buttons">
          {userError?.errorActions.map((errorAction, index) => (
            <Button
              key={errorAction}
              isPrimary={index === 0}
              label={getErrorActionTitle(errorAction)}
              onClick={() => postToHost({ type: 'errorAction', errorAction })}
            />
          ))}
          <span class="idle-only">{children}</span>
        </div>
      </div>
    </div>
  );
}

const outcomeIcons = {
  length: 'warning',
  filtered: 'shield',
  cancelled: 'stop-circle',
  failed: 'error',
  interrupted: 'plug',
};

/** Shown for every outcome except `complete`. */
export function OutcomeNotice({ turnId, result, text }: { turnId: string; result: TurnResult; text: string }) {
  const { outcome, userError, coverage } = result;
  const title = formatIncompleteResult({ ...result, text });
  if (outcome === 'complete' || !title) return null;
  const hasErrorActions = Boolean(userError?.errorActions.length);
  // The message of a failed run names Retry as its remedy, unless it has actions of its own.
  const isFailed = outcome === 'failed';
  return (
    <Notice className={outcome} icon={outcomeIcons[outcome]} title={title} userError={userError}>
      {getAvailableActions({ ...result, text }).includes('continue') && (
        <Button
          isPrimary={!hasErrorActions && !isFailed}
          label={t('Continue')}
          onClick={() => postToHost({ type: 'continue', turnId })}
        />
      )}
      <Button
        isPrimary={!hasErrorActions && isFailed}
        label={coverage?.failed.length ? t('Retry Failed Sections') : t('Retry')}
        onClick={() => postToHost({ type: 'retry', turnId })}
      />
    </Notice>
  );
}

export function LengthViolationNotice({
  result: { lengthViolation, outcome },
  isLast,
}: {
  result: TurnResult;
  isLast: boolean;
}) {
  if (!lengthViolation) return null;
  return (
    <Notice className="info" icon="info" title={formatLengthViolation(lengthViolation)}>
      {isLast && outcome === 'complete' && (
        <Button label={t('Shorten')} onClick={() => postToHost({ type: 'shortenToLimit' })} />
      )}
    </Notice>
  );
}

export function VerificationErrorNotice({ turnId, result }: { turnId: string; result: TurnResult }) {
  if (!result.verificationError) return null;
  return (
    <Notice
      className="failed"
      icon="error"
      title={t('Verify Claims did not finish')}
      userError={result.verificationError}
    >
      <Button label={t('Try Again')} onClick={() => postToHost({ type: 'verifyClaims', turnId })} />
    </Notice>
  );
}

export function SourceChangesNotice({ changedFileCount }: { changedFileCount: number }) {
  if (changedFileCount === 0) return null;
  return (
    <div class="source-changes" role="region" aria-label={t('Changes to the source')}>
      <Icon name="diff-multiple" />
      <span>{changedFileCount === 1 ? t('1 file changed') : t('{0} files changed', changedFileCount)}</span>
      <div class="links idle-only">
        <LinkButton label={t('Refresh')} onClick={() => postToHost({ type: 'refreshSources' })} />
        <LinkButton
          label={t('Summarize What Changed')}
          onClick={() => postToHost({ type: 'summarizeSourceChanges' })}
        />
      </div>
    </div>
  );
}

export function FailedRetryNotice({ turnId, failedRetry }: { turnId: string; failedRetry: FailedRetry }) {
  const { question, userError } = failedRetry;
  const elementRef = useRef<HTMLDivElement>(null);
  // The later turns that were restored with this one can push it out of the viewport.
  useEffect(() => elementRef.current?.scrollIntoView({ block: 'nearest' }), []);
  return (
    <div ref={elementRef}>
      <Notice
        className={userError ? 'failed' : 'cancelled'}
        icon="discard"
        title={t('The new attempt brought no text, so the earlier answer was kept.')}
        userError={userError}
      >
        <Button label={t('Try Again')} onClick={() => postToHost({ type: 'retry', turnId, question })} />
      </Notice>
    </div>
  );
}
