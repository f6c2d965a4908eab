BEGIN TRANSACTION;
CREATE TABLE appointments (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	business TEXT NOT NULL, 
	customer_id TEXT, 
	name TEXT, 
	service TEXT, 
	staff TEXT, 
	starts_at DATETIME NOT NULL, 
	ends_at DATETIME NOT NULL, 
	status TEXT DEFAULT 'booked' NOT NULL, 
	details JSON DEFAULT '{}' NOT NULL, 
	staff_id TEXT, 
	any_staff BOOLEAN, 
	buffer_minutes INTEGER DEFAULT '0' NOT NULL, 
	reminder_claim TEXT, 
	reminder_due_again DATETIME, 
	reminded_for DATETIME, 
	CONSTRAINT booking_status CHECK (status IN ('booked', 'cancelled', 'blocked')), 
	CONSTRAINT booking_span CHECK (coalesce(datetime(starts_at) < datetime(ends_at), 0)), 
	CONSTRAINT booking_buffer CHECK (buffer_minutes BETWEEN 0 AND 1440)
);
INSERT INTO "appointments" VALUES(1,'shop','booked','Zoë Park','Haircut','Jess','2026-12-29 09:30:00','2026-12-29 10:00:00','booked','{}','chair-1',1,0,NULL,NULL,'2026-12-29 09:30:00');
INSERT INTO "appointments" VALUES(2,'shop','cancel which','Al Dunn','Haircut','Jess','2026-12-31 09:00:00','2026-12-31 09:30:00','booked','{}','chair-1',1,0,NULL,NULL,NULL);
INSERT INTO "appointments" VALUES(3,'shop','cancel which','Al Dunn','Haircut','Jess','2027-01-01 09:00:00','2027-01-01 09:30:00','booked','{}','chair-1',1,0,NULL,NULL,NULL);
INSERT INTO "appointments" VALUES(4,'shop','cancel summary','Bo Reed','Haircut','Jess','2026-12-31 10:00:00','2026-12-31 10:30:00','booked','{}','chair-1',1,0,NULL,NULL,NULL);
INSERT INTO "appointments" VALUES(5,'shop','move which','Cy Ford','Haircut','Jess','2026-12-31 11:00:00','2026-12-31 11:30:00','booked','{}','chair-1',1,0,NULL,NULL,NULL);
INSERT INTO "appointments" VALUES(6,'shop','move which','Cy Ford','Haircut','Jess','2027-01-01 11:00:00','2027-01-01 11:30:00','booked','{}','chair-1',1,0,NULL,NULL,NULL);
INSERT INTO "appointments" VALUES(7,'shop','move date','Di Shaw','Haircut','Jess','2026-12-31 12:00:00','2026-12-31 12:30:00','booked','{}','chair-1',1,0,NULL,NULL,NULL);
INSERT INTO "appointments" VALUES(8,'shop','move summary','Max Holt','Haircut','Jess','2026-12-31 13:00:00','2026-12-31 13:30:00','booked','{}','chair-1',1,0,NULL,NULL,NULL);
INSERT INTO "appointments" VALUES(9,'shop','move keeping the time','Eve Nash','Haircut','Jess','2026-12-31 14:00:00','2026-12-31 14:30:00','booked','{}','chair-1',1,0,NULL,NULL,NULL);
INSERT INTO "appointments" VALUES(10,'shop',NULL,'Bank',NULL,NULL,'2026-12-29 16:00:00','2026-12-29 17:00:00','blocked','{}',NULL,0,0,NULL,NULL,NULL);
CREATE TABLE booking_alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT booking_alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "booking_alembic_version" VALUES('0001');
CREATE TABLE booking_changes (
	business TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	appointment_id BIGINT NOT NULL, 
	PRIMARY KEY (business, number)
)
 WITHOUT ROWID

;
INSERT INTO "booking_changes" VALUES('shop',1,'booked',1);
INSERT INTO "booking_changes" VALUES('shop',2,'booked',2);
INSERT INTO "booking_changes" VALUES('shop',3,'booked',3);
INSERT INTO "booking_changes" VALUES('shop',4,'booked',4);
INSERT INTO "booking_changes" VALUES('shop',5,'booked',5);
INSERT INTO "booking_changes" VALUES('shop',6,'booked',6);
INSERT INTO "booking_changes" VALUES('shop',7,'booked',7);
INSERT INTO "booking_changes" VALUES('shop',8,'booked',8);
INSERT INTO "booking_changes" VALUES('shop',9,'booked',9);
INSERT INTO "booking_changes" VALUES('shop',10,'blocked',10);
CREATE TABLE booking_messages (
	customer_id TEXT NOT NULL, 
	business TEXT NOT NULL, 
	message_id TEXT NOT NULL, 
	text TEXT, 
	reply TEXT, 
	created_at DATETIME NOT NULL, 
	turn INTEGER NOT NULL, 
	outcome TEXT, 
	PRIMARY KEY (customer_id, business, message_id)
)
 WITHOUT ROWID

;
INSERT INTO "booking_messages" VALUES('am or pm','shop','1','book a haircut Wednesday at 8','Welcome to Mill Lane Studio!
Do you mean 8:00 am or 8:00 pm?','2026-12-28 10:00:00',1,'{"p":"book:time:2026-12-30 ","o":["8:00 am","08:00","8:00 pm","20:00"]}');
INSERT INTO "booking_messages" VALUES('booked','shop','1','book a haircut Tuesday at 9:30am','Welcome to Mill Lane Studio!
What name should I put for Tuesday 29 December at 9:30 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('booked','shop','2','Zoë Park','Please check:
Service: Haircut
Date: Tuesday 29 December
Time: 9:30 am
Name: Zoë Park
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-ad567740","No","no"]}');
INSERT INTO "booking_messages" VALUES('booked','shop','3','yes','You''re booked: Tuesday 29 December at 9:30 am (Zoë Park, Haircut with Jess). See you then!','2026-12-28 10:00:00',3,'{"c":1,"a":1}');
INSERT INTO "booking_messages" VALUES('cancel summary','shop','1','book a haircut Thursday at 10am','Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 10:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('cancel summary','shop','2','Bo Reed','Please check:
Service: Haircut
Date: Thursday 31 December
Time: 10:00 am
Name: Bo Reed
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-b6c5562b","No","no"]}');
INSERT INTO "booking_messages" VALUES('cancel summary','shop','3','yes','You''re booked: Thursday 31 December at 10:00 am (Bo Reed, Haircut with Jess). See you then!','2026-12-28 10:00:00',3,'{"c":1,"a":4}');
INSERT INTO "booking_messages" VALUES('cancel summary','shop','4','cancel my appointment','Shall I cancel Thursday 31 December at 10:00 am (Bo Reed, Haircut with Jess)?','2026-12-28 10:00:00',4,'{"p":"cancel:confirm:","o":["Yes","yes-e1cb40fb","No","no"]}');
INSERT INTO "booking_messages" VALUES('cancel which','shop','1','book a haircut Thursday at 9am','Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 9:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('cancel which','shop','2','Al Dunn','Please check:
Service: Haircut
Date: Thursday 31 December
Time: 9:00 am
Name: Al Dunn
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-0c4ab05e","No","no"]}');
INSERT INTO "booking_messages" VALUES('cancel which','shop','3','yes','You''re booked: Thursday 31 December at 9:00 am (Al Dunn, Haircut with Jess). See you then!','2026-12-28 10:00:00',3,'{"c":1,"a":2}');
INSERT INTO "booking_messages" VALUES('cancel which','shop','4','book a haircut Friday at 9am','What name should I put for Friday 1 January at 9:00 am? Last time it was Al Dunn.','2026-12-28 10:00:00',4,'{"p":"book:name:Al Dunn","o":["Al Dunn",""]}');
INSERT INTO "booking_messages" VALUES('cancel which','shop','5','Al Dunn','Please check:
Service: Haircut
Date: Friday 1 January
Time: 9:00 am
Name: Al Dunn
Shall I book it?','2026-12-28 10:00:00',5,'{"p":"book:confirm:","o":["Yes","yes-84475197","No","no"]}');
INSERT INTO "booking_messages" VALUES('cancel which','shop','6','yes','You''re booked: Friday 1 January at 9:00 am (Al Dunn, Haircut with Jess). See you then!','2026-12-28 10:00:00',6,'{"c":1,"a":3}');
INSERT INTO "booking_messages" VALUES('cancel which','shop','7','cancel my appointment','Which appointment?
1. Thursday 31 December at 9:00 am (Al Dunn, Haircut with Jess)
2. Friday 1 January at 9:00 am (Al Dunn, Haircut with Jess)','2026-12-28 10:00:00',7,'{"p":"cancel:appointment:id","o":["Thu 31 Dec 9:00 am","2","Fri 1 Jan 9:00 am","3"]}');
INSERT INTO "booking_messages" VALUES('card','shop','1','','Welcome to Mill Lane Studio!
I can book, move, cancel or list your appointments. Say "book" to start.','2026-12-28 10:00:00',1,'{"m":1}');
INSERT INTO "booking_messages" VALUES('date','shop','1','book a haircut','Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.','2026-12-28 10:00:00',1,'{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}');
INSERT INTO "booking_messages" VALUES('handed off','shop','1','book a haircut on Wednesday','Welcome to Mill Lane Studio!
What time on Wednesday 30 December? I have 7:00 am, 8:00 am, 9:00 am, 10:00 am, 11:00 am or 12:00 pm, or ask for another.','2026-12-28 10:00:00',1,'{"p":"book:time:2026-12-30 ","o":["7:00 am","07:00","8:00 am","08:00","9:00 am","09:00","10:00 am","10:00","11:00 am","11:00","12:00 pm","12:00"]}');
INSERT INTO "booking_messages" VALUES('handed off','shop','2','I want to talk to a person','I''ll pass you to a person, who will answer here.','2026-12-28 10:00:00',2,'{"h":1}');
INSERT INTO "booking_messages" VALUES('hour without a day','shop','1','book a haircut at 8','Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.','2026-12-28 10:00:00',1,'{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}');
INSERT INTO "booking_messages" VALUES('move date','shop','1','book a haircut Thursday at 12pm','Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 12:00 pm?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('move date','shop','2','Di Shaw','Please check:
Service: Haircut
Date: Thursday 31 December
Time: 12:00 pm
Name: Di Shaw
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-05e4eed5","No","no"]}');
INSERT INTO "booking_messages" VALUES('move date','shop','3','yes','You''re booked: Thursday 31 December at 12:00 pm (Di Shaw, Haircut with Jess). See you then!','2026-12-28 10:00:00',3,'{"c":1,"a":7}');
INSERT INTO "booking_messages" VALUES('move date','shop','4','move my appointment','Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.','2026-12-28 10:00:00',4,'{"p":"reschedule:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}');
INSERT INTO "booking_messages" VALUES('move keeping the time','shop','1','book a haircut Thursday at 2pm','Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 2:00 pm?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('move keeping the time','shop','2','Eve Nash','Please check:
Service: Haircut
Date: Thursday 31 December
Time: 2:00 pm
Name: Eve Nash
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-afa6ffdd","No","no"]}');
INSERT INTO "booking_messages" VALUES('move keeping the time','shop','3','yes','You''re booked: Thursday 31 December at 2:00 pm (Eve Nash, Haircut with Jess). See you then!','2026-12-28 10:00:00',3,'{"c":1,"a":9}');
INSERT INTO "booking_messages" VALUES('move keeping the time','shop','4','move it to Saturday','Shall I move Thursday 31 December at 2:00 pm (Eve Nash, Haircut with Jess) to Saturday 2 January at 2:00 pm?','2026-12-28 10:00:00',4,'{"p":"reschedule:confirm:","o":["Yes","yes-c2c7c7ce","No","no"]}');
INSERT INTO "booking_messages" VALUES('move summary','shop','1','book a haircut Thursday at 1pm','Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 1:00 pm?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('move summary','shop','2','Max Holt','Please check:
Service: Haircut
Date: Thursday 31 December
Time: 1:00 pm
Name: Max Holt
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-deb50a04","No","no"]}');
INSERT INTO "booking_messages" VALUES('move summary','shop','3','yes','You''re booked: Thursday 31 December at 1:00 pm (Max Holt, Haircut with Jess). See you then!','2026-12-28 10:00:00',3,'{"c":1,"a":8}');
INSERT INTO "booking_messages" VALUES('move summary','shop','4','move it to Saturday at 3pm','Shall I move Thursday 31 December at 1:00 pm (Max Holt, Haircut with Jess) to Saturday 2 January at 3:00 pm?','2026-12-28 10:00:00',4,'{"p":"reschedule:confirm:","o":["Yes","yes-842a6534","No","no"]}');
INSERT INTO "booking_messages" VALUES('move which','shop','1','book a haircut Thursday at 11am','Welcome to Mill Lane Studio!
What name should I put for Thursday 31 December at 11:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('move which','shop','2','Cy Ford','Please check:
Service: Haircut
Date: Thursday 31 December
Time: 11:00 am
Name: Cy Ford
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-1d298b09","No","no"]}');
INSERT INTO "booking_messages" VALUES('move which','shop','3','yes','You''re booked: Thursday 31 December at 11:00 am (Cy Ford, Haircut with Jess). See you then!','2026-12-28 10:00:00',3,'{"c":1,"a":5}');
INSERT INTO "booking_messages" VALUES('move which','shop','4','book a haircut Friday at 11am','What name should I put for Friday 1 January at 11:00 am? Last time it was Cy Ford.','2026-12-28 10:00:00',4,'{"p":"book:name:Cy Ford","o":["Cy Ford",""]}');
INSERT INTO "booking_messages" VALUES('move which','shop','5','Cy Ford','Please check:
Service: Haircut
Date: Friday 1 January
Time: 11:00 am
Name: Cy Ford
Shall I book it?','2026-12-28 10:00:00',5,'{"p":"book:confirm:","o":["Yes","yes-90a07e37","No","no"]}');
INSERT INTO "booking_messages" VALUES('move which','shop','6','yes','You''re booked: Friday 1 January at 11:00 am (Cy Ford, Haircut with Jess). See you then!','2026-12-28 10:00:00',6,'{"c":1,"a":6}');
INSERT INTO "booking_messages" VALUES('move which','shop','7','move my appointment','Which appointment?
1. Thursday 31 December at 11:00 am (Cy Ford, Haircut with Jess)
2. Friday 1 January at 11:00 am (Cy Ford, Haircut with Jess)','2026-12-28 10:00:00',7,'{"p":"reschedule:appointment:id","o":["Thu 31 Dec 11:00 am","5","Fri 1 Jan 11:00 am","6"]}');
INSERT INTO "booking_messages" VALUES('name','shop','1','book a haircut with Omar on Wednesday at 10am','Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('own slot','shop','1','book a massage Wednesday at 10am','Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('own slot','shop','2','Ida Marsh','Which oil? You can choose Almond or Lavender.','2026-12-28 10:00:00',2,'{"p":"book:oil:","o":["Almond","Almond","Lavender","Lavender"]}');
INSERT INTO "booking_messages" VALUES('part of the day','shop','1','book a haircut in the evening','Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.','2026-12-28 10:00:00',1,'{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}');
INSERT INTO "booking_messages" VALUES('part of the week','shop','1','book a haircut next week','Welcome to Mill Lane Studio!
Which day suits you? For example Monday 4 January, Tuesday 5 January, Wednesday 6 January, Thursday 7 January, Friday 8 January or Saturday 9 January.','2026-12-28 10:00:00',1,'{"p":"book:date:2027-01-0","o":["Mon 4 Jan","4","Tue 5 Jan","5","Wed 6 Jan","6","Thu 7 Jan","7","Fri 8 Jan","8","Sat 9 Jan","9"]}');
INSERT INTO "booking_messages" VALUES('paused','shop','1','book a haircut Wednesday at 10am','Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('paused','shop','2','Ola Berg','Please check:
Service: Haircut
Date: Wednesday 30 December
Time: 10:00 am
Name: Ola Berg
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-57169d82","No","no"]}');
INSERT INTO "booking_messages" VALUES('paused','shop','3','voucher','Which would you like: Buy or Redeem?','2026-12-28 10:00:00',3,'{"o":["Buy","buy:start:","Redeem","redeem:start:"]}');
INSERT INTO "booking_messages" VALUES('paused','shop','4','buy','For how many pounds?','2026-12-28 10:00:00',4,NULL);
INSERT INTO "booking_messages" VALUES('paused several','shop','1','party','Welcome to Mill Lane Studio!
How many are you?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('paused several','shop','2','six','Which songs?','2026-12-28 10:00:00',2,NULL);
INSERT INTO "booking_messages" VALUES('paused several','shop','3','Blue Moon','Got it. Anything else? Say "done" when you have finished.','2026-12-28 10:00:00',3,'{"p":"party:songs:Done","o":["Done",""]}');
INSERT INTO "booking_messages" VALUES('paused several','shop','4','book','Which service would you like: Haircut or Massage?','2026-12-28 10:00:00',4,'{"p":"book:service:","o":["Haircut","Haircut","Massage","Massage"]}');
INSERT INTO "booking_messages" VALUES('paused wish','shop','1','book a haircut in the evening','Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.','2026-12-28 10:00:00',1,'{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}');
INSERT INTO "booking_messages" VALUES('paused wish','shop','2','voucher','Which would you like: Buy or Redeem?','2026-12-28 10:00:00',2,'{"o":["Buy","buy:start:","Redeem","redeem:start:"]}');
INSERT INTO "booking_messages" VALUES('paused wish','shop','3','buy','For how many pounds?','2026-12-28 10:00:00',3,NULL);
INSERT INTO "booking_messages" VALUES('service','shop','1','book Wednesday at 10am','Welcome to Mill Lane Studio!
Which service would you like: Haircut or Massage?','2026-12-28 10:00:00',1,'{"p":"book:service:","o":["Haircut","Haircut","Massage","Massage"]}');
INSERT INTO "booking_messages" VALUES('several','shop','1','party','Welcome to Mill Lane Studio!
How many are you?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('several','shop','2','six','Which songs?','2026-12-28 10:00:00',2,NULL);
INSERT INTO "booking_messages" VALUES('several','shop','3','Blue Moon','Got it. Anything else? Say "done" when you have finished.','2026-12-28 10:00:00',3,'{"p":"party:songs:Done","o":["Done",""]}');
INSERT INTO "booking_messages" VALUES('several','shop','4','Jolene','Got it. Anything else? Say "done" when you have finished.','2026-12-28 10:00:00',4,'{"p":"party:songs:Done","o":["Done",""]}');
INSERT INTO "booking_messages" VALUES('summary','shop','1','book a massage Wednesday at 10am','Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('summary','shop','2','José Núñez','Which oil? You can choose Almond or Lavender.','2026-12-28 10:00:00',2,'{"p":"book:oil:","o":["Almond","Almond","Lavender","Lavender"]}');
INSERT INTO "booking_messages" VALUES('summary','shop','3','lavender','Please check:
Service: Massage
Date: Wednesday 30 December
Time: 10:00 am
Name: José Núñez
Oil: Lavender
Shall I book it?','2026-12-28 10:00:00',3,'{"p":"book:confirm:","o":["Yes","yes-1bfdef5b","No","no"]}');
INSERT INTO "booking_messages" VALUES('tie','shop','1','voucher','Welcome to Mill Lane Studio!
Which would you like: Buy or Redeem?','2026-12-28 10:00:00',1,'{"o":["Buy","buy:start:","Redeem","redeem:start:"]}');
INSERT INTO "booking_messages" VALUES('tie over a summary','shop','1','book a haircut Wednesday at 10am','Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('tie over a summary','shop','2','Una Voss','Please check:
Service: Haircut
Date: Wednesday 30 December
Time: 10:00 am
Name: Una Voss
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-0462d7ef","No","no"]}');
INSERT INTO "booking_messages" VALUES('tie over a summary','shop','3','voucher','Which would you like: Buy or Redeem?','2026-12-28 10:00:00',3,'{"o":["Buy","buy:start:","Redeem","redeem:start:"]}');
INSERT INTO "booking_messages" VALUES('time','shop','1','book a haircut on Wednesday','Welcome to Mill Lane Studio!
What time on Wednesday 30 December? I have 7:00 am, 8:00 am, 9:00 am, 10:00 am, 11:00 am or 12:00 pm, or ask for another.','2026-12-28 10:00:00',1,'{"p":"book:time:2026-12-30 ","o":["7:00 am","07:00","8:00 am","08:00","9:00 am","09:00","10:00 am","10:00","11:00 am","11:00","12:00 pm","12:00"]}');
INSERT INTO "booking_messages" VALUES('time reopened','shop','1','book a haircut Wednesday at 10am','Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('time reopened','shop','2','Kit Lane','Please check:
Service: Haircut
Date: Wednesday 30 December
Time: 10:00 am
Name: Kit Lane
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-fd0299d9","No","no"]}');
INSERT INTO "booking_messages" VALUES('time reopened','shop','3','no','What would you like to change: service, date, time or name? Or say "never mind".','2026-12-28 10:00:00',3,'{"p":"book:confirm:","o":["Service","service","Date","date","Time","time","Name","name"]}');
INSERT INTO "booking_messages" VALUES('time reopened','shop','4','the time','What time on Wednesday 30 December? I have 7:00 am, 8:00 am, 9:00 am, 10:00 am, 11:00 am or 12:00 pm, or ask for another.','2026-12-28 10:00:00',4,'{"p":"book:time:2026-12-30 ","o":["7:00 am","07:00","8:00 am","08:00","9:00 am","09:00","10:00 am","10:00","11:00 am","11:00","12:00 pm","12:00"]}');
INSERT INTO "booking_messages" VALUES('two misses','shop','1','book a haircut','Welcome to Mill Lane Studio!
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.','2026-12-28 10:00:00',1,'{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"]}');
INSERT INTO "booking_messages" VALUES('two misses','shop','2','qwfp','Sorry, I didn''t understand that.
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.','2026-12-28 10:00:00',2,'{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"],"m":1}');
INSERT INTO "booking_messages" VALUES('two misses','shop','3','zxcv','Sorry, I didn''t understand that.
Which day suits you? For example Monday 28 December, Tuesday 29 December or Wednesday 30 December.','2026-12-28 10:00:00',3,'{"p":"book:date:2026-12-","o":["Mon 28 Dec","28","Tue 29 Dec","29","Wed 30 Dec","30"],"m":1}');
INSERT INTO "booking_messages" VALUES('what to change','shop','1','book a haircut Wednesday at 10am','Welcome to Mill Lane Studio!
What name should I put for Wednesday 30 December at 10:00 am?','2026-12-28 10:00:00',1,NULL);
INSERT INTO "booking_messages" VALUES('what to change','shop','2','Kit Lane','Please check:
Service: Haircut
Date: Wednesday 30 December
Time: 10:00 am
Name: Kit Lane
Shall I book it?','2026-12-28 10:00:00',2,'{"p":"book:confirm:","o":["Yes","yes-59bf0277","No","no"]}');
INSERT INTO "booking_messages" VALUES('what to change','shop','3','no','What would you like to change: service, date, time or name? Or say "never mind".','2026-12-28 10:00:00',3,'{"p":"book:confirm:","o":["Service","service","Date","date","Time","time","Name","name"]}');
CREATE TABLE conversations (
	customer_id TEXT NOT NULL, 
	business TEXT NOT NULL, 
	intent TEXT, 
	slots_filled JSON DEFAULT '{}' NOT NULL, 
	paused JSON DEFAULT '[]' NOT NULL, 
	store JSON DEFAULT '{}' NOT NULL, 
	handed_off_until DATETIME, 
	updated_at DATETIME, 
	memo JSON DEFAULT '{}' NOT NULL, 
	turns INTEGER DEFAULT '0' NOT NULL, 
	lease BIGINT, 
	lease_until BIGINT, 
	PRIMARY KEY (customer_id, business)
)
 WITHOUT ROWID

;
INSERT INTO "conversations" VALUES('am or pm','shop','book','{"service":"Haircut","date":"2026-12-30"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"open":["08:00","20:00"],"asked":"time","asked_at":1798452000,"options":[["time","8:00 am","2026-12-30 08:00"],["time","8:00 pm","2026-12-30 20:00"]],"slots":"1ba23a1e7dd58417"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('booked','shop',NULL,'{}','[]','{"name":"Zoë Park"}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"ended":1798452000}',3,NULL,NULL);
INSERT INTO "conversations" VALUES('cancel summary','shop','cancel','{"appointment":4}','[]','{"name":"Bo Reed"}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"ended":1798452000,"notes":{"shown":"Thursday 31 December at 10:00 am (Bo Reed, Haircut with Jess)","summary":{"slots":"191a659963fb2dd6","at":1798452000,"yes":"yes-e1cb40fb"},"asked":"confirm","asked_at":1798452000,"options":[["confirm","Yes","yes-e1cb40fb"],["confirm","No","no"]],"slots":"191a659963fb2dd6"}}',4,NULL,NULL);
INSERT INTO "conversations" VALUES('cancel which','shop','cancel','{}','[]','{"name":"Al Dunn"}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"ended":1798452000,"notes":{"asked":"appointment","asked_at":1798452000,"options":[["appointment","Thu 31 Dec 9:00 am","id2"],["appointment","Fri 1 Jan 9:00 am","id3"]],"slots":"08c253c6e9043030"}}',7,NULL,NULL);
INSERT INTO "conversations" VALUES('card','shop',NULL,'{}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000,"focus":{"type":"card","id":"gift-box"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('date','shop','book','{"service":"Haircut"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"date","asked_at":1798452000,"options":[["date","Mon 28 Dec","2026-12-28"],["date","Tue 29 Dec","2026-12-29"],["date","Wed 30 Dec","2026-12-30"]],"slots":"9c3fe8a1e78a77b7"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('handed off','shop','book','{"service":"Haircut","date":"2026-12-30"}','[]','{}','2026-12-29 10:00:00','2026-12-28 10:00:00','{"sent":1798452000.0}',2,NULL,NULL);
INSERT INTO "conversations" VALUES('hour without a day','shop','book','{"service":"Haircut"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"open":["08:00","20:00"],"asked":"date","asked_at":1798452000,"options":[["date","Mon 28 Dec","2026-12-28"],["date","Tue 29 Dec","2026-12-29"],["date","Wed 30 Dec","2026-12-30"]],"slots":"9c3fe8a1e78a77b7"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('move date','shop','reschedule','{"appointment":7}','[]','{"name":"Di Shaw"}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"ended":1798452000,"notes":{"asked":"date","asked_at":1798452000,"options":[["date","Mon 28 Dec","2026-12-28"],["date","Tue 29 Dec","2026-12-29"],["date","Wed 30 Dec","2026-12-30"]],"slots":"9434a6ac2f990549"}}',4,NULL,NULL);
INSERT INTO "conversations" VALUES('move keeping the time','shop','reschedule','{"date":"2027-01-02","appointment":9,"time":"14:00"}','[]','{"name":"Eve Nash"}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"ended":1798452000,"notes":{"kept_time":true,"shown":"Thursday 31 December at 2:00 pm (Eve Nash, Haircut with Jess)","summary":{"slots":"b38fbe0563a56580","at":1798452000,"yes":"yes-c2c7c7ce"},"asked":"confirm","asked_at":1798452000,"options":[["confirm","Yes","yes-c2c7c7ce"],["confirm","No","no"]],"slots":"b38fbe0563a56580"}}',4,NULL,NULL);
INSERT INTO "conversations" VALUES('move summary','shop','reschedule','{"date":"2027-01-02","time":"15:00","appointment":8}','[]','{"name":"Max Holt"}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"ended":1798452000,"notes":{"shown":"Thursday 31 December at 1:00 pm (Max Holt, Haircut with Jess)","summary":{"slots":"5a9318724c9a2c22","at":1798452000,"yes":"yes-842a6534"},"asked":"confirm","asked_at":1798452000,"options":[["confirm","Yes","yes-842a6534"],["confirm","No","no"]],"slots":"5a9318724c9a2c22"}}',4,NULL,NULL);
INSERT INTO "conversations" VALUES('move which','shop','reschedule','{}','[]','{"name":"Cy Ford"}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"ended":1798452000,"notes":{"asked":"appointment","asked_at":1798452000,"options":[["appointment","Thu 31 Dec 11:00 am","id5"],["appointment","Fri 1 Jan 11:00 am","id6"]],"slots":"08c253c6e9043030"}}',7,NULL,NULL);
INSERT INTO "conversations" VALUES('name','shop','book','{"service":"Haircut","staff":"Omar","date":"2026-12-30","time":"10:00"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"name","asked_at":1798452000,"options":[],"slots":"1dceda7fb971ef71"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('own slot','shop','book','{"service":"Massage","date":"2026-12-30","time":"10:00","name":"Ida Marsh"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"oil","asked_at":1798452000,"options":[["oil","Almond","Almond"],["oil","Lavender","Lavender"]],"slots":"a5d31ad911f2eb7d"}}',2,NULL,NULL);
INSERT INTO "conversations" VALUES('part of the day','shop','book','{"service":"Haircut"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"window":["17:00","23:59"],"asked":"date","asked_at":1798452000,"options":[["date","Mon 28 Dec","2026-12-28"],["date","Tue 29 Dec","2026-12-29"],["date","Wed 30 Dec","2026-12-30"]],"slots":"9c3fe8a1e78a77b7"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('part of the week','shop','book','{"service":"Haircut"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"days":["2027-01-04","2027-01-10"],"asked":"date","asked_at":1798452000,"options":[["date","Mon 4 Jan","2027-01-04"],["date","Tue 5 Jan","2027-01-05"],["date","Wed 6 Jan","2027-01-06"],["date","Thu 7 Jan","2027-01-07"],["date","Fri 8 Jan","2027-01-08"],["date","Sat 9 Jan","2027-01-09"]],"slots":"9c3fe8a1e78a77b7"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('paused','shop','buy','{}','[{"intent":"book","slots":{"service":"Haircut","date":"2026-12-30","time":"10:00","name":"Ola Berg"}}]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"pounds","asked_at":1798452000,"options":[],"slots":"08c253c6e9043030"},"paused":{"book":{}}}',4,NULL,NULL);
INSERT INTO "conversations" VALUES('paused several','shop','book','{}','[{"intent":"party","slots":{"guests":6}}]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"service","asked_at":1798452000,"options":[["service","Haircut","Haircut"],["service","Massage","Massage"]],"slots":"08c253c6e9043030"},"paused":{"party":{"items":{"songs":["Blue Moon"]}}}}',4,NULL,NULL);
INSERT INTO "conversations" VALUES('paused wish','shop','buy','{}','[{"intent":"book","slots":{"service":"Haircut"}}]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"pounds","asked_at":1798452000,"options":[],"slots":"08c253c6e9043030"},"paused":{"book":{"window":["17:00","23:59"]}}}',3,NULL,NULL);
INSERT INTO "conversations" VALUES('service','shop','book','{"date":"2026-12-30","time":"10:00"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"service","asked_at":1798452000,"options":[["service","Haircut","Haircut"],["service","Massage","Massage"]],"slots":"a45b0f4b40aa17cc"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('several','shop','party','{"guests":6}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"songs","asked_at":1798452000,"options":[["songs","Done","Done"]],"slots":"3dd33eea8ecd35ee","items":{"songs":["Blue Moon","Jolene"]}}}',4,NULL,NULL);
INSERT INTO "conversations" VALUES('summary','shop','book','{"service":"Massage","date":"2026-12-30","time":"10:00","name":"José Núñez","oil":"Lavender"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"confirm","asked_at":1798452000,"options":[["confirm","Yes","yes-1bfdef5b"],["confirm","No","no"]],"slots":"95948bf98f82a8b5","summary":{"slots":"95948bf98f82a8b5","at":1798452000,"yes":"yes-1bfdef5b"}}}',3,NULL,NULL);
INSERT INTO "conversations" VALUES('tie','shop',NULL,'{}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"held":{"text":"voucher","flows":["buy","redeem"]}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('tie over a summary','shop','book','{"service":"Haircut","date":"2026-12-30","time":"10:00","name":"Una Voss"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"confirm","asked_at":1798452000,"options":[["confirm","Yes","yes-0462d7ef"],["confirm","No","no"]],"slots":"66569c180ee596e9"},"held":{"text":"voucher","flows":["buy","redeem"]}}',3,NULL,NULL);
INSERT INTO "conversations" VALUES('time','shop','book','{"service":"Haircut","date":"2026-12-30"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"time","asked_at":1798452000,"options":[["time","7:00 am","2026-12-30 07:00"],["time","8:00 am","2026-12-30 08:00"],["time","9:00 am","2026-12-30 09:00"],["time","10:00 am","2026-12-30 10:00"],["time","11:00 am","2026-12-30 11:00"],["time","12:00 pm","2026-12-30 12:00"]],"slots":"1ba23a1e7dd58417"}}',1,NULL,NULL);
INSERT INTO "conversations" VALUES('time reopened','shop','book','{"service":"Haircut","date":"2026-12-30","name":"Kit Lane"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"time","asked_at":1798452000,"options":[["time","7:00 am","2026-12-30 07:00"],["time","8:00 am","2026-12-30 08:00"],["time","9:00 am","2026-12-30 09:00"],["time","10:00 am","2026-12-30 10:00"],["time","11:00 am","2026-12-30 11:00"],["time","12:00 pm","2026-12-30 12:00"]],"slots":"30b3746d45e2ded9","reopened":["time"]}}',4,NULL,NULL);
INSERT INTO "conversations" VALUES('two misses','shop','book','{"service":"Haircut"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"date","asked_at":1798452000,"options":[["date","Mon 28 Dec","2026-12-28"],["date","Tue 29 Dec","2026-12-29"],["date","Wed 30 Dec","2026-12-30"]],"slots":"9c3fe8a1e78a77b7","misses":2}}',3,NULL,NULL);
INSERT INTO "conversations" VALUES('what to change','shop','book','{"service":"Haircut","date":"2026-12-30","time":"10:00","name":"Kit Lane"}','[]','{}',NULL,'2026-12-28 10:00:00','{"sent":1798452000.0,"notes":{"asked":"confirm","asked_at":1798452000,"options":[["confirm","Service","service"],["confirm","Date","date"],["confirm","Time","time"],["confirm","Name","name"]],"slots":"099386fb7dc22338"}}',3,NULL,NULL);
CREATE INDEX booking_appointments_by_customer ON appointments (customer_id);
CREATE INDEX booking_appointments_by_start ON appointments (business, datetime(starts_at));
CREATE INDEX booking_long_appointments ON appointments (business, datetime(ends_at)) WHERE (julianday(ends_at) - julianday(starts_at)) * 1440 + buffer_minutes > 240;
CREATE TRIGGER booking_no_overlap_on_insert AFTER INSERT ON appointments
            WHEN NEW.status <> 'cancelled' AND (
                EXISTS (
        SELECT 1 FROM appointments
        WHERE business = NEW.business AND id <> NEW.id AND status <> 'cancelled'
          AND (staff IS NEW.staff OR staff_id = NEW.staff_id)
          AND datetime(ends_at, buffer_minutes || ' minutes') > datetime(NEW.starts_at) AND datetime(starts_at) < datetime(NEW.ends_at, NEW.buffer_minutes || ' minutes')
                        AND datetime(starts_at) > datetime(NEW.starts_at, '-241 minutes'))
                OR EXISTS (
        SELECT 1 FROM appointments
        WHERE business = NEW.business AND id <> NEW.id AND status <> 'cancelled'
          AND (staff IS NEW.staff OR staff_id = NEW.staff_id)
          AND datetime(ends_at, buffer_minutes || ' minutes') > datetime(NEW.starts_at) AND (julianday(ends_at) - julianday(starts_at)) * 1440 + buffer_minutes > 240 AND julianday(starts_at) < julianday(datetime(NEW.ends_at, NEW.buffer_minutes || ' minutes'))
                           AND datetime(ends_at) > datetime(NEW.starts_at, '-1 day')))
            BEGIN SELECT RAISE(ABORT, 'booking_no_overlap: that time is taken'); END;
CREATE TRIGGER booking_no_overlap_on_update AFTER UPDATE OF business, staff, staff_id, starts_at, ends_at, buffer_minutes, status ON appointments
            WHEN NEW.status <> 'cancelled' AND (
                EXISTS (
        SELECT 1 FROM appointments
        WHERE business = NEW.business AND id <> NEW.id AND status <> 'cancelled'
          AND (staff IS NEW.staff OR staff_id = NEW.staff_id)
          AND datetime(ends_at, buffer_minutes || ' minutes') > datetime(NEW.starts_at) AND datetime(starts_at) < datetime(NEW.ends_at, NEW.buffer_minutes || ' minutes')
                        AND datetime(starts_at) > datetime(NEW.starts_at, '-241 minutes'))
                OR EXISTS (
        SELECT 1 FROM appointments
        WHERE business = NEW.business AND id <> NEW.id AND status <> 'cancelled'
          AND (staff IS NEW.staff OR staff_id = NEW.staff_id)
          AND datetime(ends_at, buffer_minutes || ' minutes') > datetime(NEW.starts_at) AND (julianday(ends_at) - julianday(starts_at)) * 1440 + buffer_minutes > 240 AND julianday(starts_at) < julianday(datetime(NEW.ends_at, NEW.buffer_minutes || ' minutes'))
                           AND datetime(ends_at) > datetime(NEW.starts_at, '-1 day')))
            BEGIN SELECT RAISE(ABORT, 'booking_no_overlap: that time is taken'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('appointments',10);
COMMIT;
