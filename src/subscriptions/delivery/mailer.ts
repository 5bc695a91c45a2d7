import { Problem } from "../../base/problem.js";
import { Failure } from "./retry.js";

export interface Mail {
  to: string;
  subject: string;
  text: string;
  headers: Record<string, string>;
}

export interface Mailer {
  send(mail: Mail): Promise<void>;
  /** What it has kept in place of sending it, newest first. */
  kept?: Mail[];
}

interface SmtpError {
  code?: string;
  command?: string;
  responseCode?: number;
}

const TIMEOUTS = { connectionTimeout: 15_000, greetingTimeout: 15_000, socketTimeout: 30_000 };
const KEPT_MAILS = 100;

export async function smtpMailer(url: string, from: string | undefined): Promise<Mailer> {
  if (!/^smtps?:\/\/./i.test(url) || !URL.canParse(url))
    throw new Problem("SMTP_URL is not an address such as smtp://host:587 or smtps://user:password@host.");
  if (/\/\/.*[/?#].*@/.test(url))
    throw new Problem("SMTP_URL has an @ after its host. In a password, write / as %2F, ? as %3F and # as %23.");
  if (!from?.includes("@"))
    throw new Problem("With SMTP_URL, set MAIL_FROM to the sender, as in “Authorities <changes@example.org>”.");
  const { createTransport } = await import("nodemailer");
  const { password, hostname, searchParams } = new URL(url);
  // A password leaves this machine only encrypted, unless the address itself says otherwise.
  const requireTLS =
    password !== "" && !searchParams.has("requireTLS") && !/^(localhost|127\.0\.0\.1|\[::1\])$/.test(hostname);
  const transport = createTransport({ url, requireTLS, ...TIMEOUTS });
  return {
    async send({ to, ...mail }) {
      await transport.sendMail({ ...mail, from, to: { name: "", address: to } }).catch((error: SmtpError) => {
        throw failureOf(error);
      });
    },
  };
}

/** Only codes are kept, since a mail server's own words repeat the address. */
function failureOf({ code, command, responseCode }: SmtpError): Failure {
  if (!responseCode)
    return new Failure(`The mail server could not be reached (${code ?? "no cause given"}).`, { isOurs: true });
  const isRecipientRefused = command === "RCPT TO" && responseCode >= 500;
  return new Failure(`The mail server answered ${responseCode} to ${command}.`, { isOurs: !isRecipientRefused });
}

/** Sends nothing. For the demo. */
export function keepingMailer(show: (mail: Mail) => void): Mailer {
  const kept: Mail[] = [];
  return {
    kept,
    async send(mail) {
      kept.unshift(mail);
      kept.splice(KEPT_MAILS);
      show(mail);
    },
  };
}

export function mailAsText({ to, subject, text }: Mail): string {
  return `To: ${to}\nSubject: ${subject}\n\n${text}`;
}
