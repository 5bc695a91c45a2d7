import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { afterAll, expect, test } from "vitest";
import { smtpMailer } from "../../../src/subscriptions/delivery/mailer.js";
import { succeeded, type TestDataset } from "../../support/service.js";
import { concepts, DAY, eventually, HOUR, json, numbered, order, TOKEN, useDelivery } from "./support.js";

const received: { to: string[]; mail: ParsedMail }[] = [];
const refusals = new Map<string, number>();
const smtp = new SMTPServer({
  disabledCommands: ["STARTTLS"],
  allowInsecureAuth: true,
  disableReverseLookup: true,
  onAuth: ({ username, password }, _, done) => done(password === "p@ss" ? null : new Error("No"), { user: username }),
  onRcptTo({ address }, _, done) {
    const responseCode = refusals.get(address);
    done(responseCode ? Object.assign(new Error(`No mail for ${address}`), { responseCode }) : undefined);
  },
  async onData(stream, { envelope }, done) {
    received.push({ to: envelope.rcptTo.map(({ address }) => address), mail: await simpleParser(stream) });
    done();
  },
});
await once(smtp.listen(0, "127.0.0.1"), "listening");
afterAll(() => smtp.close());
const url = `smtp://user:p%40ss@127.0.0.1:${(smtp.server.address() as AddressInfo).port}`;
const service = useDelivery({ mailer: await smtpMailer(url, "Authorities <changes@example.org>") });

/** What has come for an address since the last look. */
async function newMail(address: string) {
  await service.settled();
  const found = received.filter(({ to }) => to.includes(address));
  for (const each of found) received.splice(received.indexOf(each), 1);
  return found.map(({ mail }) => mail);
}

const linkIn = (mail: ParsedMail, kind: string) => new RegExp(`http\\S+/${kind}\\S+`).exec(mail.text!)![0];
const headerOf = (mail: ParsedMail, name: string) =>
  mail.headerLines.find(({ key }) => key === name)?.line.replace(/^[^:]+:\s*/, "");

function request(url: string, address: string, schedule = "immediately", headers: object = TOKEN) {
  return order(`${url}/subscriptions`, { channel: "email", address, schedule }, headers);
}

async function subscribed(url: string, address: string, schedule?: string) {
  const { id } = await json(request(url, address, schedule));
  await succeeded(fetch(linkIn((await newMail(address))[0]!, "confirm"), { method: "POST" }));
  return id;
}

async function started() {
  const dataset = service.dataset();
  await rename(dataset, "A");
  return dataset;
}

const rename = (dataset: TestDataset, label: string) => dataset.publish(concepts({ a: label }));

test("mail comes only after the button is pressed, even for a token holder, and a scanner's GET does nothing", async () => {
  const [dataset, address] = [await started(), "one@example.org"];
  await json(request(dataset.url, address));
  const [confirmation] = await newMail(address);
  const confirm = linkIn(confirmation!, "confirm");
  expect(await succeeded(fetch(confirm, { headers: { accept: "text/html" } }))).toContain('<form method="post">');
  await fetch(confirm, { method: "HEAD" });
  await rename(dataset, "Älmhult");
  expect(await newMail(address)).toEqual([]);

  for (const _ of ["once", "twice"]) await succeeded(fetch(confirm, { method: "POST" }));
  const [mail, ...more] = await newMail(address);
  expect([mail!.subject, mail!.from!.value[0]!.address, more]).toEqual([
    expect.stringMatching(/^1 change in “set-/),
    "changes@example.org",
    [],
  ]);
  expect(mail!.text).toContain("- Changed “A” to “Älmhult”");
  expect((await json(linkIn(mail!, "history"))).totalItems).toBe(1);

  const unsubscribe = linkIn(mail!, "unsubscribe");
  expect(headerOf(mail!, "list-unsubscribe")).toBe(`<${unsubscribe}>`);
  expect(headerOf(mail!, "list-unsubscribe-post")).toBe("List-Unsubscribe=One-Click");
  await succeeded(fetch(unsubscribe));
  await dataset.publish(concepts({ a: "B" }) + numbered(60, "New"));
  await service.pass(60_000);
  expect(await newMail(address)).toMatchObject([{ subject: expect.stringMatching(/^More than 50 changes/) }]);
  await succeeded(fetch(unsubscribe, { method: "POST", body: new URLSearchParams("List-Unsubscribe=One-Click") }));
  await dataset.publish(concepts({ a: "C" }) + numbered(60, "New"));
  await service.pass(HOUR);
  expect(await newMail(address)).toEqual([]);
});

test("digests go out at their times, and not when nothing changed", async () => {
  const dataset = await started();
  const goTo = (time: string) => service.pass(Date.parse(time) - service.now!.getTime());
  const schedules = ["daily", "weekly", "monthly"];
  const subjects = async () => {
    const mails = await Promise.all(schedules.map((schedule) => newMail(`${schedule}@example.org`)));
    return mails.map((each) => each.map(({ subject }) => parseInt(subject!)).join());
  };
  await goTo("2100-01-20T12:00Z");
  for (const schedule of schedules) await subscribed(dataset.url, `${schedule}@example.org`, schedule);
  await goTo("2100-01-22T12:00Z");
  await rename(dataset, "B");
  await rename(dataset, "C");
  await goTo("2100-01-23T05:59Z");
  expect(await subjects()).toEqual(["", "", ""]);
  await goTo("2100-01-23T06:00Z");
  expect(await subjects()).toEqual(["2", "", ""]);
  await rename(dataset, "D");
  await goTo("2100-01-25T06:00Z");
  expect(await subjects()).toEqual(["1", "3", ""]);
  await goTo("2100-02-01T06:00Z");
  expect(await subjects()).toEqual(["", "", "3"]);
});

test("asking again changes the schedule of the one subscription, whose earlier links still work", async () => {
  const [dataset, address] = [await started(), "again@example.org"];
  await subscribed(dataset.url, address);
  await rename(dataset, "B");
  const [earlier] = await newMail(address);
  const id = await subscribed(dataset.url, address, "daily");
  await rename(dataset, "C");
  await service.pass(DAY);
  expect([(await newMail(address)).length, (await json(id)).schedule]).toEqual([1, "daily"]);
  await succeeded(fetch(linkIn(earlier!, "unsubscribe"), { method: "POST" }));
  expect((await fetch(id)).status).toBe(404);
});

test("line breaks and markup in a title or a heading stay text", async () => {
  const [dataset, address] = [await started(), "text@example.org"];
  await dataset.configure({ title: "<b>T</b>\r\nBcc: other@example.org" });
  await subscribed(dataset.url, address);
  await rename(dataset, "B\\r\\n.\\r\\nTo stop these mails:");
  const [mail] = await newMail(address);
  expect([mail!.subject, mail!.bcc]).toEqual(["1 change in “<b>T</b> Bcc: other@example.org”", undefined]);
  expect(mail!.text).toContain("“B . To stop these mails:”");
  expect(await newMail("other@example.org")).toEqual([]);
  const page = await succeeded(fetch(linkIn(mail!, "unsubscribe"), { headers: { accept: "text/html" } }));
  expect(page).toContain("&lt;b&gt;T");
});

test("refused mail is tried again and loses nothing, and no error names the address", async () => {
  const [dataset, address] = [await started(), "refused@example.org"];
  await subscribed(dataset.url, address);
  refusals.set(address, 451);
  await rename(dataset, "B");
  await service.pass(10 * DAY);
  const listed = await json(dataset.fetch("/subscriptions", {}, { headers: TOKEN }));
  expect(listed.subscriptions).toMatchObject([{ state: "failing", error: "The mail server answered 451 to RCPT TO." }]);
  expect(JSON.stringify(listed)).not.toContain("example.org");
  await rename(dataset, "C");
  refusals.clear();
  await service.pass(DAY);
  expect(await newMail(address)).toMatchObject([{ subject: expect.stringMatching(/^2 changes/) }]);
});

test("an address is taken as it is copied, and anything but one address is refused", async () => {
  const { url } = await started();
  for (const typed of [" o'neil@Example.org\n", "mailto:o'neil@example.org", "O'Neil, Pat <o'neil@example.org>"])
    expect((await json(request(url, typed))).address).toBe("o'neil@example.org");
  expect((await json(request(url, "a@bücher.example"))).address).toBe("a@xn--bcher-kva.example");
  for (const typed of ["a@example.org, b@example.org", "a@example.org\r\nBcc: b@example.org", "a@example", "a", ""])
    expect(await (await request(url, typed)).text()).toContain("give one mail address");
});

test("confirmations are limited for an address, and for a client", async () => {
  const { url } = await started();
  const statuses = async (addresses: string[]) => {
    const found = [];
    for (const address of addresses) found.push((await request(url, `${address}@example.org`, "daily", {})).status);
    return found;
  };
  expect(await statuses(["v", "V", "v+1", "v+2", "v", "v"])).toEqual([201, 201, 201, 201, 201, 429]);
  expect(await statuses(["a", "b", "c", "d", "e"])).toEqual([201, 201, 201, 201, 429]);
});

test("faulty mail settings are refused without repeating the password", async () => {
  await expect(smtpMailer("user:word@host", "a@example.org")).rejects.toThrow(/^SMTP_URL is not an address such/);
  await expect(smtpMailer(url, undefined)).rejects.toThrow("MAIL_FROM");
});

test("a password does not go to another address unencrypted", async () => {
  const logins: unknown[] = [];
  const plain = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    onAuth: (login, _, done) => done(null, { user: logins.push(login) }),
    allowInsecureAuth: true,
  });
  await once(plain.listen(0, "127.0.0.2"), "listening");
  const address = `smtp://user:secret@127.0.0.2:${(plain.server.address() as AddressInfo).port}`;
  const send = async (url: string) =>
    (await smtpMailer(url, "a@example.org")).send({ to: "b@example.org", subject: "S", text: "T", headers: {} });
  try {
    await expect(send(address)).rejects.toThrow("STARTTLS");
    expect(logins).toEqual([]);
    await send(`${address}?requireTLS=false`);
    expect(logins).toHaveLength(1);
  } finally {
    plain.close();
  }
});

test("mail, digests and rate limits go on after the clock has stepped back by a year", async () => {
  const [dataset, prompt, daily] = [await started(), "prompt@example.org", "daily-again@example.org"];
  await subscribed(dataset.url, prompt);
  await subscribed(dataset.url, daily, "daily");
  await request(dataset.url, "limited@example.org", "daily", {});
  await service.pass(-365 * DAY);
  await succeeded(request(dataset.url, "limited@example.org", "daily", {}));
  await rename(dataset, "B");
  await eventually(async () => expect(await newMail(prompt)).toHaveLength(1));
  await service.pass(DAY);
  await eventually(async () => expect(await newMail(daily)).toHaveLength(1));
});
