-- The votes that a person had given when they earned their ending. A later undo does not lower it.
ALTER TABLE submissions ADD COLUMN votes_earned BIGINT NOT NULL DEFAULT 0;

UPDATE submissions SET votes_earned = (
    SELECT count(pair) FROM tasks
    WHERE tasks.rater = submissions.rater AND submission = submissions.number AND state = 'done'
) WHERE outcome IN ('finished', 'ran_out');
