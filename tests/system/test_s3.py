"""Against MinIO. The proxy adds what only Amazon's S3 does."""

import re

from . import storage_support
from .proxy import Answer, lose_the_answer
from .storage_support import Service, needs_service

MEBIBYTE = 1 << 20
SECRET = "hermod-test-secret"


def error(status, code, message=""):
    text = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return lambda _: Answer(status, text.encode())


@needs_service("s3")
class S3Test(storage_support.Contract):
    @classmethod
    def setUpClass(cls):
        cls.service = Service("s3")
        cls.addClassCleanup(cls.service.close)
        cls.service.wait_until_ready()

    def location(self, proxy):
        # Each of these characters must be escaped for the signature to hold.
        return f"s3://hermod/{self.path}/a b+c=d&é", dict(
            AWS_ENDPOINT_URL=proxy.url, AWS_ACCESS_KEY_ID="hermod", AWS_SECRET_ACCESS_KEY=SECRET)

    def test_a_listing_goes_on_past_full_and_empty_pages(self):
        names = [f"{number:04}" for number in range(1003)]
        for name in names:
            self.store("create", f"many/{name}", "x")
        self.assertEqual(self.store.names("many"), names)
        self.assertEqual(self.proxy.count("list-type"), 2)

        def without_keys(request):
            answer = request.forward()
            answer.body = re.sub(rb"<Contents>.*</Contents>", b"", answer.body)
            return answer

        self.proxy.treat("list-type", without_keys)
        self.assertEqual(self.store.names("many"), names[1000:])

    def test_a_listing_that_is_cut_short_is_asked_for_again(self):
        self.store("create", "folder/key", "x")
        self.proxy.treat("list-type", lambda request: Answer(200, request.forward().body[:-30]))
        self.assertEqual(self.store.names("folder"), ["key"])

    def test_slow_down_and_a_conflict_are_retried(self):
        self.proxy.treat("PUT", error(503, "SlowDown"))
        self.proxy.treat("PUT", error(409, "ConditionalRequestConflict"))
        self.assertEqual(self.store("create", "key", "text"), b"created")
        self.assertEqual(self.proxy.count("PUT"), 3)

    def test_a_create_whose_answer_is_lost_knows_its_own_object(self):
        self.proxy.treat("PUT", lose_the_answer)
        self.assertEqual(self.store("create", "key", "mine"), b"created")
        self.assertEqual(self.proxy.count("PUT"), 2)
        self.assertEqual(self.store("create", "key", "another"), b"taken")

    def test_a_large_file_goes_in_parts(self):
        content = self.upload("large", 16 * MEBIBYTE + 1)
        parts = [len(sent.body) for sent in self.proxy.requests if sent.matches("partNumber")]
        self.assertEqual(parts, [8 * MEBIBYTE, 8 * MEBIBYTE, 1])
        self.assertEqual(self.store("read", "large", 0, len(content)), content)

    def test_a_completion_that_fails_inside_a_200_or_loses_its_answer_is_repeated(self):
        self.proxy.treat("POST .*uploadId", error(200, "InternalError"))
        self.proxy.treat("POST .*uploadId", lose_the_answer)
        content = self.upload("large", 9 * MEBIBYTE)
        self.assertEqual(self.proxy.count("POST .*uploadId"), 3)
        self.assertEqual(self.store("get", "large"), content)

    def test_an_upload_that_fails_is_abandoned_and_leaves_no_object(self):
        self.proxy.treat_all("partNumber=2", lambda _: None)
        with self.fails("^unreachable"):
            self.upload("folder/large", 9 * MEBIBYTE)
        self.assertEqual(self.proxy.count("DELETE .*uploadId"), 1)
        self.assertEqual(self.store.names("folder"), [])

    def test_bytes_that_change_on_the_way_are_sent_again(self):
        def flip_a_byte(request):
            request.body = bytes([request.body[0] ^ 1]) + request.body[1:]
            return request.forward()

        self.proxy.treat("PUT", flip_a_byte)
        self.assertEqual(self.upload("file", 1000), self.store("get", "file"))
        self.assertEqual(self.proxy.count("PUT"), 2)

    def test_no_key_is_the_folder_of_another_and_none_relies_on_if_match(self):
        server = self.serve()
        for number in range(2):
            server.insert("t", [{"n": number, "message": "some words"}])
            server.rows("OFFLOAD TABLE t")
        keys = {sent.target for sent in self.proxy.requests if sent.method == "PUT"}
        self.assertGreater(len(keys), 4)
        self.assertEqual([key for key in keys for other in keys if other.startswith(key + "/")], [])
        self.assertFalse(any("If-Match" in sent.headers for sent in self.proxy.requests))

    def test_a_server_that_ignores_conditions_is_refused_at_the_start(self):
        self.proxy.treat_all("PUT", lambda _: Answer(200))
        self.assertIn("It must honour If-None-Match", self.failed_start())

    def test_wrong_settings_are_named_at_the_start_without_secrets(self):
        wrong = "a-wrong-secret"
        for expected, url, variables in [
            ("SignatureDoesNotMatch", None, {"AWS_SECRET_ACCESS_KEY": wrong}),
            ("InvalidAccessKeyId", None, {"AWS_ACCESS_KEY_ID": "nobody"}),
            ("InvalidTokenId", None, {"AWS_SESSION_TOKEN": wrong}),
            ("NoSuchBucket", "s3://absent/path", {}),
            ("needs AWS_ACCESS_KEY_ID", None, {"AWS_SECRET_ACCESS_KEY": ""}),
            ("may hold no '@'", f"s3://hermod:{wrong}@hermod/path", {}),
        ]:
            with self.subTest(expected):
                output = self.failed_start(url, **variables)
                self.assertIn(expected, output)
                self.assertNotIn(wrong, output)
                self.assertNotIn(SECRET, output)

    def test_a_token_that_the_server_echoes_is_not_shown(self):
        self.proxy.treat("GET", error(400, "ExpiredToken", "the-token has expired"))
        with self.fails(r"^refused: .*ExpiredToken: \[secret\] has expired"):
            self.open_store(AWS_SESSION_TOKEN="the-token")("get", "key")
