CREATE TABLE "erasures" (
	"number" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "erasures_number_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"mark" text NOT NULL,
	"made" timestamp (3) with time zone NOT NULL,
	"kind" text NOT NULL,
	"kept" json NOT NULL
);
--> statement-breakpoint
ALTER TABLE "subscriptions" ADD COLUMN "vouched" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "subscriptions" ADD COLUMN "revision" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "releases" ADD COLUMN "publisher" text;--> statement-breakpoint
ALTER TABLE "releases" ADD COLUMN "milliseconds" bigint;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "scopes" text[] DEFAULT '{"publish","manage","streams","lists"}' NOT NULL;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "expires" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "tokens" ADD COLUMN "revoked" timestamp (3) with time zone;--> statement-breakpoint
CREATE INDEX "crawl_points_failed" ON "crawl_points" USING btree ("dataset") WHERE failure is not null;