\set ON_ERROR_STOP on

INSERT INTO visits (page) VALUES ('/');

DO $$ BEGIN
    ASSERT (SELECT count(*) FROM visits WHERE at <= now()) = 1, 'the visit should be dated';
END $$;
