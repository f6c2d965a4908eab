SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.appointments (
    id bigint NOT NULL,
    business text NOT NULL,
    customer_id text,
    name text,
    service text,
    staff text,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    status text DEFAULT 'booked'::text NOT NULL,
    details jsonb DEFAULT '{}'::jsonb NOT NULL,
    staff_id text,
    any_staff boolean,
    buffer_minutes integer DEFAULT 0 NOT NULL,
    reminder_claim text,
    reminder_due_again timestamp with time zone,
    reminded_for timestamp with time zone,
    CONSTRAINT booking_buffer CHECK (((buffer_minutes >= 0) AND (buffer_minutes <= 1440))),
    CONSTRAINT booking_span CHECK ((starts_at < ends_at)),
    CONSTRAINT booking_status CHECK ((status = ANY (ARRAY['booked'::text, 'cancelled'::text, 'blocked'::text])))
);
CREATE SEQUENCE public.appointments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.appointments_id_seq OWNED BY public.appointments.id;
CREATE TABLE public.booking_alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.booking_changes (
    business text NOT NULL,
    number bigint NOT NULL,
    kind text NOT NULL,
    appointment_id bigint NOT NULL
);
CREATE TABLE public.booking_messages (
    customer_id text NOT NULL,
    business text NOT NULL,
    message_id text NOT NULL,
    text text,
    reply text,
    created_at timestamp with time zone NOT NULL,
    turn integer NOT NULL,
    outcome text
);
CREATE TABLE public.conversations (
    customer_id text NOT NULL,
    business text NOT NULL,
    intent text,
    slots_filled jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused jsonb DEFAULT '[]'::jsonb NOT NULL,
    store jsonb DEFAULT '{}'::jsonb NOT NULL,
    handed_off_until timestamp with time zone,
    updated_at timestamp with time zone,
    memo jsonb DEFAULT '{}'::jsonb NOT NULL,
    turns integer DEFAULT 0 NOT NULL,
    lease bigint,
    lease_until bigint
);
ALTER TABLE ONLY public.appointments ALTER COLUMN id SET DEFAULT nextval('public.appointments_id_seq'::regclass);
INSERT INTO public.appointments VALUES
	(2, 'shop', 'cancel which', 'Al Dunn', 'Haircut', 'Jess', '2026-12-31 09:00:00+00', '2026-12-31 09:30:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, NULL),
	(3, 'shop', 'cancel which', 'Al Dunn', 'Haircut', 'Jess', '2027-01-01 09:00:00+00', '2027-01-01 09:30:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, NULL),
	(4, 'shop', 'cancel summary', 'Bo Reed', 'Haircut', 'Jess', '2026-12-31 10:00:00+00', '2026-12-31 10:30:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, NULL),
	(5, 'shop', 'move which', 'Cy Ford', 'Haircut', 'Jess', '2026-12-31 11:00:00+00', '2026-12-31 11:30:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, NULL),
	(6, 'shop', 'move which', 'Cy Ford', 'Haircut', 'Jess', '2027-01-01 11:00:00+00', '2027-01-01 11:30:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, NULL),
	(7, 'shop', 'move date', 'Di Shaw', 'Haircut', 'Jess', '2026-12-31 12:00:00+00', '2026-12-31 12:30:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, NULL),
	(8, 'shop', 'move summary', 'Max Holt', 'Haircut', 'Jess', '2026-12-31 13:00:00+00', '2026-12-31 13:30:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, NULL),
	(9, 'shop', 'move keeping the time', 'Eve Nash', 'Haircut', 'Jess', '2026-12-31 14:00:00+00', '2026-12-31 14:30:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, NULL),
	(10, 'shop', NULL, 'Bank', NULL, NULL, '2026-12-29 16:00:00+00', '2026-12-29 17:00:00+00', 'blocked', '{}', NULL, false, 0, NULL, NULL, NULL),
	(1, 'shop', 'booked', 'Zoë Park', 'Haircut', 'Jess', '2026-12-29 09:30:00+00', '2026-12-29 10:00:00+00', 'booked', '{}', 'chair-1', true, 0, NULL, NULL, '2026-12-29 09:30:00+00');
INSERT INTO public.booking_alembic_version VALUES
	('0001');
INSERT INTO public.booking_changes VALUES
	('shop', 1, 'booked', 1),
	('shop', 2, 'booked', 2),
	('shop', 3, 'booked', 3),
	('shop', 4, 'booked', 4),
	('shop', 5, 'booked', 5),
	('shop', 6, 'booked', 6),
	('shop', 7, 'booked', 7),
	('shop', 8, 'booked', 8),
	('shop', 9, 'booked', 9),
	('shop', 10, 'blocked', 10);
INSERT INTO public.booking_messages VALUES
	('service', 'shop', '1', 'book Wednesday at 10am', 'Welcome to Mill Lane Studio!
Which service would you like: Haircut or Massage?', '2026-12-28 10:00:00+00', 1, '{"p":"book:service:","o":["Haircut","Haircut","Massage","Massage"]}'),
	('date', 'shop', '1', 'book a haircut', 'Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.', '2026-12-28 10:00:00+00', 1, '{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}'),
	('time', 'shop', '1', 'book a haircut on Wednesday', 'Welcome to Mill Lane Studio!
What time on Wednesday 30 December? I have 7:00 am, 8:00 am, 9:00 am, 10:00 am, 11:00 am or 12:00 pm, or ask for another.', '2026-12-28 10:00:00+00', 1, '{"p":"book:time:2026-12-30 ","o":["7:00 am","07:00","8:00 am","08:00","9:00 am","09:00","10:00 am","10:00","11:00 am","11:00","12:00 pm","12:00"]}'),
	('name', 'shop', '1', 'book a haircut with Omar on Wednesday at 10am', 'Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('own slot', 'shop', '1', 'book a massage Wednesday at 10am', 'Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('own slot', 'shop', '2', 'Ida Marsh', 'Which oil? You can choose Almond or Lavender.', '2026-12-28 10:00:00+00', 2, '{"p":"book:oil:","o":["Almond","Almond","Lavender","Lavender"]}'),
	('summary', 'shop', '1', 'book a massage Wednesday at 10am', 'Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('summary', 'shop', '2', 'José Núñez', 'Which oil? You can choose Almond or Lavender.', '2026-12-28 10:00:00+00', 2, '{"p":"book:oil:","o":["Almond","Almond","Lavender","Lavender"]}'),
	('summary', 'shop', '3', 'lavender', 'Please check:
Service: Massage
Date: Wednesday 30 December
Time: 10:00 am
Name: José Núñez
Oil: Lavender
Shall I book it?', '2026-12-28 10:00:00+00', 3, '{"p":"book:confirm:","o":["Yes","yes-bdd7a60d","No","no"]}'),
	('what to change', 'shop', '1', 'book a haircut Wednesday at 10am', 'Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('what to change', 'shop', '2', 'Kit Lane', 'Please check:
Service: Haircut
Date: Wednesday 30 December
Time: 10:00 am
Name: Kit Lane
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-82a08e26","No","no"]}'),
	('what to change', 'shop', '3', 'no', 'What would you like to change: service, date, time or name? Or say "never mind".', '2026-12-28 10:00:00+00', 3, '{"p":"book:confirm:","o":["Service","service","Date","date","Time","time","Name","name"]}'),
	('time reopened', 'shop', '1', 'book a haircut Wednesday at 10am', 'Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('time reopened', 'shop', '2', 'Kit Lane', 'Please check:
Service: Haircut
Date: Wednesday 30 December
Time: 10:00 am
Name: Kit Lane
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-b32a919c","No","no"]}'),
	('time reopened', 'shop', '3', 'no', 'What would you like to change: service, date, time or name? Or say "never mind".', '2026-12-28 10:00:00+00', 3, '{"p":"book:confirm:","o":["Service","service","Date","date","Time","time","Name","name"]}'),
	('time reopened', 'shop', '4', 'the time', 'What time on Wednesday 30 December? I have 7:00 am, 8:00 am, 9:00 am, 10:00 am, 11:00 am or 12:00 pm, or ask for another.', '2026-12-28 10:00:00+00', 4, '{"p":"book:time:2026-12-30 ","o":["7:00 am","07:00","8:00 am","08:00","9:00 am","09:00","10:00 am","10:00","11:00 am","11:00","12:00 pm","12:00"]}'),
	('am or pm', 'shop', '1', 'book a haircut Wednesday at 8', 'Welcome to Mill Lane Studio!
Do you mean 8:00 am or 8:00 pm?', '2026-12-28 10:00:00+00', 1, '{"p":"book:time:2026-12-30 ","o":["8:00 am","08:00","8:00 pm","20:00"]}'),
	('hour without a day', 'shop', '1', 'book a haircut at 8', 'Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.', '2026-12-28 10:00:00+00', 1, '{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}'),
	('part of the day', 'shop', '1', 'book a haircut in the evening', 'Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.', '2026-12-28 10:00:00+00', 1, '{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}'),
	('part of the week', 'shop', '1', 'book a haircut next week', 'Welcome to Mill Lane Studio!
Which day suits you? For example Monday 4 January, Tuesday 5 January, Wednesday 6 January, Thursday 7 January, Friday 8 January or Saturday 9 January.', '2026-12-28 10:00:00+00', 1, '{"p":"book:date:2027-01-0","o":["Mon 4 Jan","4","Tue 5 Jan","5","Wed 6 Jan","6","Thu 7 Jan","7","Fri 8 Jan","8","Sat 9 Jan","9"]}'),
	('two misses', 'shop', '1', 'book a haircut', 'Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.', '2026-12-28 10:00:00+00', 1, '{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}'),
	('two misses', 'shop', '2', 'qwfp', 'Sorry, I didn''t understand that.
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.', '2026-12-28 10:00:00+00', 2, '{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"],"m":1}'),
	('two misses', 'shop', '3', 'zxcv', 'Sorry, I didn''t understand that.
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.', '2026-12-28 10:00:00+00', 3, '{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"],"m":1}'),
	('several', 'shop', '1', 'party', 'Welcome to Mill Lane Studio!
How many are you?', '2026-12-28 10:00:00+00', 1, NULL),
	('several', 'shop', '2', 'six', 'Which songs?', '2026-12-28 10:00:00+00', 2, NULL),
	('several', 'shop', '3', 'Blue Moon', 'Got it. Anything else? Say "done" when you have finished.', '2026-12-28 10:00:00+00', 3, '{"p":"party:songs:Done","o":["Done",""]}'),
	('several', 'shop', '4', 'Jolene', 'Got it. Anything else? Say "done" when you have finished.', '2026-12-28 10:00:00+00', 4, '{"p":"party:songs:Done","o":["Done",""]}'),
	('tie', 'shop', '1', 'voucher', 'Welcome to Mill Lane Studio!
Which would you like: Buy or Redeem?', '2026-12-28 10:00:00+00', 1, '{"o":["Buy","buy:start:","Redeem","redeem:start:"]}'),
	('tie over a summary', 'shop', '1', 'book a haircut Wednesday at 10am', 'Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('tie over a summary', 'shop', '2', 'Una Voss', 'Please check:
Service: Haircut
Date: Wednesday 30 December
Time: 10:00 am
Name: Una Voss
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-a72c96de","No","no"]}'),
	('tie over a summary', 'shop', '3', 'voucher', 'Which would you like: Buy or Redeem?', '2026-12-28 10:00:00+00', 3, '{"o":["Buy","buy:start:","Redeem","redeem:start:"]}'),
	('paused', 'shop', '1', 'book a haircut Wednesday at 10am', 'Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('paused', 'shop', '2', 'Ola Berg', 'Please check:
Service: Haircut
Date: Wednesday 30 December
Time: 10:00 am
Name: Ola Berg
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-2e3316cb","No","no"]}'),
	('paused', 'shop', '3', 'voucher', 'Which would you like: Buy or Redeem?', '2026-12-28 10:00:00+00', 3, '{"o":["Buy","buy:start:","Redeem","redeem:start:"]}'),
	('paused', 'shop', '4', 'buy', 'For how many pounds?', '2026-12-28 10:00:00+00', 4, NULL),
	('paused wish', 'shop', '1', 'book a haircut in the evening', 'Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.', '2026-12-28 10:00:00+00', 1, '{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}'),
	('paused wish', 'shop', '2', 'voucher', 'Which would you like: Buy or Redeem?', '2026-12-28 10:00:00+00', 2, '{"o":["Buy","buy:start:","Redeem","redeem:start:"]}'),
	('paused wish', 'shop', '3', 'buy', 'For how many pounds?', '2026-12-28 10:00:00+00', 3, NULL),
	('paused several', 'shop', '1', 'party', 'Welcome to Mill Lane Studio!
How many are you?', '2026-12-28 10:00:00+00', 1, NULL),
	('paused several', 'shop', '2', 'six', 'Which songs?', '2026-12-28 10:00:00+00', 2, NULL),
	('paused several', 'shop', '3', 'Blue Moon', 'Got it. Anything else? Say "done" when you have finished.', '2026-12-28 10:00:00+00', 3, '{"p":"party:songs:Done","o":["Done",""]}'),
	('paused several', 'shop', '4', 'book', 'Which service would you like: Haircut or Massage?', '2026-12-28 10:00:00+00', 4, '{"p":"book:service:","o":["Haircut","Haircut","Massage","Massage"]}'),
	('handed off', 'shop', '1', 'book a haircut on Wednesday', 'Welcome to Mill Lane Studio!
What time on Wednesday 30 December? I have 7:00 am, 8:00 am, 9:00 am, 10:00 am, 11:00 am or 12:00 pm, or ask for another.', '2026-12-28 10:00:00+00', 1, '{"p":"book:time:2026-12-30 ","o":["7:00 am","07:00","8:00 am","08:00","9:00 am","09:00","10:00 am","10:00","11:00 am","11:00","12:00 pm","12:00"]}'),
	('handed off', 'shop', '2', 'I want to talk to a person', 'I''ll pass you to a person, who will answer here.', '2026-12-28 10:00:00+00', 2, '{"h":1}'),
	('booked', 'shop', '1', 'book a haircut Tuesday at 9:30am', 'Welcome to Mill Lane Studio!
What name should I put for Tuesday 29 December at 9:30 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('booked', 'shop', '2', 'Zoë Park', 'Please check:
Service: Haircut
Date: Tuesday 29 December
Time: 9:30 am
Name: Zoë Park
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-16defe87","No","no"]}'),
	('booked', 'shop', '3', 'yes', 'You''re booked: Tuesday 29 December at 9:30 am (Zoë Park, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 3, '{"c":1,"a":1}'),
	('cancel which', 'shop', '1', 'book a haircut Thursday at 9am', 'Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 9:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('cancel which', 'shop', '2', 'Al Dunn', 'Please check:
Service: Haircut
Date: Thursday 31 December
Time: 9:00 am
Name: Al Dunn
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-622dea0e","No","no"]}'),
	('cancel which', 'shop', '3', 'yes', 'You''re booked: Thursday 31 December at 9:00 am (Al Dunn, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 3, '{"c":1,"a":2}'),
	('cancel which', 'shop', '4', 'book a haircut Friday at 9am', 'What name should I put for Friday 1 January at 9:00 am? Last time it was Al Dunn.', '2026-12-28 10:00:00+00', 4, '{"p":"book:name:Al Dunn","o":["Al Dunn",""]}'),
	('cancel which', 'shop', '5', 'Al Dunn', 'Please check:
Service: Haircut
Date: Friday 1 January
Time: 9:00 am
Name: Al Dunn
Shall I book it?', '2026-12-28 10:00:00+00', 5, '{"p":"book:confirm:","o":["Yes","yes-f568217f","No","no"]}'),
	('cancel which', 'shop', '6', 'yes', 'You''re booked: Friday 1 January at 9:00 am (Al Dunn, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 6, '{"c":1,"a":3}'),
	('cancel which', 'shop', '7', 'cancel my appointment', 'Which appointment?
1. Thursday 31 December at 9:00 am (Al Dunn, Haircut with Jess)
2. Friday 1 January at 9:00 am (Al Dunn, Haircut with Jess)', '2026-12-28 10:00:00+00', 7, '{"p":"cancel:appointment:id","o":["Thu 31 Dec 9:00 am","2","Fri 1 Jan 9:00 am","3"]}'),
	('cancel summary', 'shop', '1', 'book a haircut Thursday at 10am', 'Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 10:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('cancel summary', 'shop', '2', 'Bo Reed', 'Please check:
Service: Haircut
Date: Thursday 31 December
Time: 10:00 am
Name: Bo Reed
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-1679f4ac","No","no"]}'),
	('cancel summary', 'shop', '3', 'yes', 'You''re booked: Thursday 31 December at 10:00 am (Bo Reed, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 3, '{"c":1,"a":4}'),
	('cancel summary', 'shop', '4', 'cancel my appointment', 'Shall I cancel Thursday 31 December at 10:00 am (Bo Reed, Haircut with Jess)?', '2026-12-28 10:00:00+00', 4, '{"p":"cancel:confirm:","o":["Yes","yes-df3248fe","No","no"]}'),
	('move which', 'shop', '1', 'book a haircut Thursday at 11am', 'Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 11:00 am?', '2026-12-28 10:00:00+00', 1, NULL),
	('move which', 'shop', '2', 'Cy Ford', 'Please check:
Service: Haircut
Date: Thursday 31 December
Time: 11:00 am
Name: Cy Ford
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-6bab7f90","No","no"]}'),
	('move which', 'shop', '3', 'yes', 'You''re booked: Thursday 31 December at 11:00 am (Cy Ford, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 3, '{"c":1,"a":5}'),
	('move which', 'shop', '4', 'book a haircut Friday at 11am', 'What name should I put for Friday 1 January at 11:00 am? Last time it was Cy Ford.', '2026-12-28 10:00:00+00', 4, '{"p":"book:name:Cy Ford","o":["Cy Ford",""]}'),
	('move which', 'shop', '5', 'Cy Ford', 'Please check:
Service: Haircut
Date: Friday 1 January
Time: 11:00 am
Name: Cy Ford
Shall I book it?', '2026-12-28 10:00:00+00', 5, '{"p":"book:confirm:","o":["Yes","yes-123c8f79","No","no"]}'),
	('move which', 'shop', '6', 'yes', 'You''re booked: Friday 1 January at 11:00 am (Cy Ford, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 6, '{"c":1,"a":6}'),
	('move which', 'shop', '7', 'move my appointment', 'Which appointment?
1. Thursday 31 December at 11:00 am (Cy Ford, Haircut with Jess)
2. Friday 1 January at 11:00 am (Cy Ford, Haircut with Jess)', '2026-12-28 10:00:00+00', 7, '{"p":"reschedule:appointment:id","o":["Thu 31 Dec 11:00 am","5","Fri 1 Jan 11:00 am","6"]}'),
	('move date', 'shop', '1', 'book a haircut Thursday at 12pm', 'Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 12:00 pm?', '2026-12-28 10:00:00+00', 1, NULL),
	('move date', 'shop', '2', 'Di Shaw', 'Please check:
Service: Haircut
Date: Thursday 31 December
Time: 12:00 pm
Name: Di Shaw
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-68668f1e","No","no"]}'),
	('move date', 'shop', '3', 'yes', 'You''re booked: Thursday 31 December at 12:00 pm (Di Shaw, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 3, '{"c":1,"a":7}'),
	('move date', 'shop', '4', 'move my appointment', 'Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.', '2026-12-28 10:00:00+00', 4, '{"p":"reschedule:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}'),
	('move summary', 'shop', '1', 'book a haircut Thursday at 1pm', 'Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 1:00 pm?', '2026-12-28 10:00:00+00', 1, NULL),
	('move summary', 'shop', '2', 'Max Holt', 'Please check:
Service: Haircut
Date: Thursday 31 December
Time: 1:00 pm
Name: Max Holt
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-26604935","No","no"]}'),
	('move summary', 'shop', '3', 'yes', 'You''re booked: Thursday 31 December at 1:00 pm (Max Holt, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 3, '{"c":1,"a":8}'),
	('move summary', 'shop', '4', 'move it to Saturday at 3pm', 'Shall I move Thursday 31 December at 1:00 pm (Max Holt, Haircut with Jess) to Saturday 2 January at 3:00 pm?', '2026-12-28 10:00:00+00', 4, '{"p":"reschedule:confirm:","o":["Yes","yes-c47ace96","No","no"]}'),
	('move keeping the time', 'shop', '1', 'book a haircut Thursday at 2pm', 'Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 2:00 pm?', '2026-12-28 10:00:00+00', 1, NULL),
	('move keeping the time', 'shop', '2', 'Eve Nash', 'Please check:
Service: Haircut
Date: Thursday 31 December
Time: 2:00 pm
Name: Eve Nash
Shall I book it?', '2026-12-28 10:00:00+00', 2, '{"p":"book:confirm:","o":["Yes","yes-f1a4d506","No","no"]}'),
	('move keeping the time', 'shop', '3', 'yes', 'You''re booked: Thursday 31 December at 2:00 pm (Eve Nash, Haircut with Jess). See you then!', '2026-12-28 10:00:00+00', 3, '{"c":1,"a":9}'),
	('move keeping the time', 'shop', '4', 'move it to Saturday', 'Shall I move Thursday 31 December at 2:00 pm (Eve Nash, Haircut with Jess) to Saturday 2 January at 2:00 pm?', '2026-12-28 10:00:00+00', 4, '{"p":"reschedule:confirm:","o":["Yes","yes-11c29579","No","no"]}'),
	('card', 'shop', '1', '', 'Welcome to Mill Lane Studio!
I can book, move, cancel or list your appointments. Say "book" to start.', '2026-12-28 10:00:00+00', 1, '{"m":1}');
INSERT INTO public.conversations VALUES
	('service', 'shop', 'book', '{"date": "2026-12-30", "time": "10:00"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "service", "slots": "a45b0f4b40aa17cc", "options": [["service", "Haircut", "Haircut"], ["service", "Massage", "Massage"]], "asked_at": 1798452000}}', 1, NULL, NULL),
	('date', 'shop', 'book', '{"service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "date", "slots": "9c3fe8a1e78a77b7", "options": [["date", "Mon 28 Dec", "2026-12-28"], ["date", "Tue 29 Dec", "2026-12-29"], ["date", "Wed 30 Dec", "2026-12-30"]], "asked_at": 1798452000}}', 1, NULL, NULL),
	('time', 'shop', 'book', '{"date": "2026-12-30", "service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "time", "slots": "1ba23a1e7dd58417", "options": [["time", "7:00 am", "2026-12-30 07:00"], ["time", "8:00 am", "2026-12-30 08:00"], ["time", "9:00 am", "2026-12-30 09:00"], ["time", "10:00 am", "2026-12-30 10:00"], ["time", "11:00 am", "2026-12-30 11:00"], ["time", "12:00 pm", "2026-12-30 12:00"]], "asked_at": 1798452000}}', 1, NULL, NULL),
	('name', 'shop', 'book', '{"date": "2026-12-30", "time": "10:00", "staff": "Omar", "service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "name", "slots": "1dceda7fb971ef71", "options": [], "asked_at": 1798452000}}', 1, NULL, NULL),
	('part of the day', 'shop', 'book', '{"service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "date", "slots": "9c3fe8a1e78a77b7", "window": ["17:00", "23:59"], "options": [["date", "Mon 28 Dec", "2026-12-28"], ["date", "Tue 29 Dec", "2026-12-29"], ["date", "Wed 30 Dec", "2026-12-30"]], "asked_at": 1798452000}}', 1, NULL, NULL),
	('own slot', 'shop', 'book', '{"date": "2026-12-30", "name": "Ida Marsh", "time": "10:00", "service": "Massage"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "oil", "slots": "a5d31ad911f2eb7d", "options": [["oil", "Almond", "Almond"], ["oil", "Lavender", "Lavender"]], "asked_at": 1798452000}}', 2, NULL, NULL),
	('part of the week', 'shop', 'book', '{"service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"days": ["2027-01-04", "2027-01-10"], "asked": "date", "slots": "9c3fe8a1e78a77b7", "options": [["date", "Mon 4 Jan", "2027-01-04"], ["date", "Tue 5 Jan", "2027-01-05"], ["date", "Wed 6 Jan", "2027-01-06"], ["date", "Thu 7 Jan", "2027-01-07"], ["date", "Fri 8 Jan", "2027-01-08"], ["date", "Sat 9 Jan", "2027-01-09"]], "asked_at": 1798452000}}', 1, NULL, NULL),
	('two misses', 'shop', 'book', '{"service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "date", "slots": "9c3fe8a1e78a77b7", "misses": 2, "options": [["date", "Mon 28 Dec", "2026-12-28"], ["date", "Tue 29 Dec", "2026-12-29"], ["date", "Wed 30 Dec", "2026-12-30"]], "asked_at": 1798452000}}', 3, NULL, NULL),
	('summary', 'shop', 'book', '{"oil": "Lavender", "date": "2026-12-30", "name": "José Núñez", "time": "10:00", "service": "Massage"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "confirm", "slots": "95948bf98f82a8b5", "options": [["confirm", "Yes", "yes-bdd7a60d"], ["confirm", "No", "no"]], "summary": {"at": 1798452000, "yes": "yes-bdd7a60d", "slots": "95948bf98f82a8b5"}, "asked_at": 1798452000}}', 3, NULL, NULL),
	('time reopened', 'shop', 'book', '{"date": "2026-12-30", "name": "Kit Lane", "service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "time", "slots": "30b3746d45e2ded9", "options": [["time", "7:00 am", "2026-12-30 07:00"], ["time", "8:00 am", "2026-12-30 08:00"], ["time", "9:00 am", "2026-12-30 09:00"], ["time", "10:00 am", "2026-12-30 10:00"], ["time", "11:00 am", "2026-12-30 11:00"], ["time", "12:00 pm", "2026-12-30 12:00"]], "asked_at": 1798452000, "reopened": ["time"]}}', 4, NULL, NULL),
	('am or pm', 'shop', 'book', '{"date": "2026-12-30", "service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"open": ["08:00", "20:00"], "asked": "time", "slots": "1ba23a1e7dd58417", "options": [["time", "8:00 am", "2026-12-30 08:00"], ["time", "8:00 pm", "2026-12-30 20:00"]], "asked_at": 1798452000}}', 1, NULL, NULL),
	('what to change', 'shop', 'book', '{"date": "2026-12-30", "name": "Kit Lane", "time": "10:00", "service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "confirm", "slots": "099386fb7dc22338", "options": [["confirm", "Service", "service"], ["confirm", "Date", "date"], ["confirm", "Time", "time"], ["confirm", "Name", "name"]], "asked_at": 1798452000}}', 3, NULL, NULL),
	('hour without a day', 'shop', 'book', '{"service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"open": ["08:00", "20:00"], "asked": "date", "slots": "9c3fe8a1e78a77b7", "options": [["date", "Mon 28 Dec", "2026-12-28"], ["date", "Tue 29 Dec", "2026-12-29"], ["date", "Wed 30 Dec", "2026-12-30"]], "asked_at": 1798452000}}', 1, NULL, NULL),
	('tie', 'shop', NULL, '{}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"held": {"text": "voucher", "flows": ["buy", "redeem"]}, "sent": 1798452000.0}', 1, NULL, NULL),
	('several', 'shop', 'party', '{"guests": 6}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "songs", "items": {"songs": ["Blue Moon", "Jolene"]}, "slots": "3dd33eea8ecd35ee", "options": [["songs", "Done", "Done"]], "asked_at": 1798452000}}', 4, NULL, NULL),
	('paused', 'shop', 'buy', '{}', '[{"slots": {"date": "2026-12-30", "name": "Ola Berg", "time": "10:00", "service": "Haircut"}, "intent": "book"}]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "pounds", "slots": "08c253c6e9043030", "options": [], "asked_at": 1798452000}, "paused": {"book": {}}}', 4, NULL, NULL),
	('tie over a summary', 'shop', 'book', '{"date": "2026-12-30", "name": "Una Voss", "time": "10:00", "service": "Haircut"}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"held": {"text": "voucher", "flows": ["buy", "redeem"]}, "sent": 1798452000.0, "notes": {"asked": "confirm", "slots": "66569c180ee596e9", "options": [["confirm", "Yes", "yes-a72c96de"], ["confirm", "No", "no"]], "asked_at": 1798452000}}', 3, NULL, NULL),
	('booked', 'shop', NULL, '{}', '[]', '{"name": "Zoë Park"}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "ended": 1798452000}', 3, NULL, NULL),
	('paused wish', 'shop', 'buy', '{}', '[{"slots": {"service": "Haircut"}, "intent": "book"}]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "pounds", "slots": "08c253c6e9043030", "options": [], "asked_at": 1798452000}, "paused": {"book": {"window": ["17:00", "23:59"]}}}', 3, NULL, NULL),
	('card', 'shop', NULL, '{}', '[]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000, "focus": {"id": "gift-box", "type": "card"}}', 1, NULL, NULL),
	('move which', 'shop', 'reschedule', '{}', '[]', '{"name": "Cy Ford"}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "ended": 1798452000, "notes": {"asked": "appointment", "slots": "08c253c6e9043030", "options": [["appointment", "Thu 31 Dec 11:00 am", "id5"], ["appointment", "Fri 1 Jan 11:00 am", "id6"]], "asked_at": 1798452000}}', 7, NULL, NULL),
	('cancel summary', 'shop', 'cancel', '{"appointment": 4}', '[]', '{"name": "Bo Reed"}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "ended": 1798452000, "notes": {"asked": "confirm", "shown": "Thursday 31 December at 10:00 am (Bo Reed, Haircut with Jess)", "slots": "191a659963fb2dd6", "options": [["confirm", "Yes", "yes-df3248fe"], ["confirm", "No", "no"]], "summary": {"at": 1798452000, "yes": "yes-df3248fe", "slots": "191a659963fb2dd6"}, "asked_at": 1798452000}}', 4, NULL, NULL),
	('paused several', 'shop', 'book', '{}', '[{"slots": {"guests": 6}, "intent": "party"}]', '{}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "notes": {"asked": "service", "slots": "08c253c6e9043030", "options": [["service", "Haircut", "Haircut"], ["service", "Massage", "Massage"]], "asked_at": 1798452000}, "paused": {"party": {"items": {"songs": ["Blue Moon"]}}}}', 4, NULL, NULL),
	('move summary', 'shop', 'reschedule', '{"date": "2027-01-02", "time": "15:00", "appointment": 8}', '[]', '{"name": "Max Holt"}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "ended": 1798452000, "notes": {"asked": "confirm", "shown": "Thursday 31 December at 1:00 pm (Max Holt, Haircut with Jess)", "slots": "5a9318724c9a2c22", "options": [["confirm", "Yes", "yes-c47ace96"], ["confirm", "No", "no"]], "summary": {"at": 1798452000, "yes": "yes-c47ace96", "slots": "5a9318724c9a2c22"}, "asked_at": 1798452000}}', 4, NULL, NULL),
	('handed off', 'shop', 'book', '{"date": "2026-12-30", "service": "Haircut"}', '[]', '{}', '2026-12-29 10:00:00+00', '2026-12-28 10:00:00+00', '{"sent": 1798452000.0}', 2, NULL, NULL),
	('move date', 'shop', 'reschedule', '{"appointment": 7}', '[]', '{"name": "Di Shaw"}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "ended": 1798452000, "notes": {"asked": "date", "slots": "9434a6ac2f990549", "options": [["date", "Mon 28 Dec", "2026-12-28"], ["date", "Tue 29 Dec", "2026-12-29"], ["date", "Wed 30 Dec", "2026-12-30"]], "asked_at": 1798452000}}', 4, NULL, NULL),
	('cancel which', 'shop', 'cancel', '{}', '[]', '{"name": "Al Dunn"}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "ended": 1798452000, "notes": {"asked": "appointment", "slots": "08c253c6e9043030", "options": [["appointment", "Thu 31 Dec 9:00 am", "id2"], ["appointment", "Fri 1 Jan 9:00 am", "id3"]], "asked_at": 1798452000}}', 7, NULL, NULL),
	('move keeping the time', 'shop', 'reschedule', '{"date": "2027-01-02", "time": "14:00", "appointment": 9}', '[]', '{"name": "Eve Nash"}', NULL, '2026-12-28 10:00:00+00', '{"sent": 1798452000.0, "ended": 1798452000, "notes": {"asked": "confirm", "shown": "Thursday 31 December at 2:00 pm (Eve Nash, Haircut with Jess)", "slots": "b38fbe0563a56580", "options": [["confirm", "Yes", "yes-11c29579"], ["confirm", "No", "no"]], "summary": {"at": 1798452000, "yes": "yes-11c29579", "slots": "b38fbe0563a56580"}, "asked_at": 1798452000, "kept_time": true}}', 4, NULL, NULL);
SELECT pg_catalog.setval('public.appointments_id_seq', 10, true);
ALTER TABLE ONLY public.appointments
    ADD CONSTRAINT appointments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.booking_alembic_version
    ADD CONSTRAINT booking_alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.booking_changes
    ADD CONSTRAINT booking_changes_pkey PRIMARY KEY (business, number);
ALTER TABLE ONLY public.booking_messages
    ADD CONSTRAINT booking_messages_pkey PRIMARY KEY (customer_id, business, message_id);
ALTER TABLE ONLY public.appointments
    ADD CONSTRAINT booking_no_overlap EXCLUDE USING gist (tsrange((starts_at AT TIME ZONE 'UTC'::text), ((ends_at AT TIME ZONE 'UTC'::text) + ((buffer_minutes)::double precision * '00:01:00'::interval))) WITH &&, int8range(hashtextextended(COALESCE(staff, ''::text), hashtextextended(business, (0)::bigint)), hashtextextended(COALESCE(staff, ''::text), hashtextextended(business, (0)::bigint)), '[]'::text) WITH &&) WHERE ((status <> 'cancelled'::text));
ALTER TABLE ONLY public.appointments
    ADD CONSTRAINT booking_no_overlap_by_id EXCLUDE USING gist (tsrange((starts_at AT TIME ZONE 'UTC'::text), ((ends_at AT TIME ZONE 'UTC'::text) + ((buffer_minutes)::double precision * '00:01:00'::interval))) WITH &&, int8range(hashtextextended(staff_id, hashtextextended(business, (0)::bigint)), hashtextextended(staff_id, hashtextextended(business, (0)::bigint)), '[]'::text) WITH &&) WHERE (((status <> 'cancelled'::text) AND (staff_id IS NOT NULL)));
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (customer_id, business);
CREATE INDEX booking_appointments_by_customer ON public.appointments USING btree (customer_id);
CREATE INDEX booking_appointments_by_start ON public.appointments USING btree (business, starts_at);
CREATE INDEX booking_long_appointments ON public.appointments USING btree (business, ends_at) WHERE (((ends_at - starts_at) + ((buffer_minutes)::double precision * '00:01:00'::interval)) > '04:00:00'::interval);
