"""Against real Hadoop: a NameNode with its DataNode, a standby, and a pair with Kerberos."""

import json
import subprocess

from . import storage_support
from .proxy import Answer, lose_the_answer
from .storage_support import Service, free_port, needs_service

TO_DATA_NODE = "PUT .*op=CREATE.*namenoderpcaddress"
FROM_DATA_NODE = "GET .*op=OPEN.*namenoderpcaddress"


def exception(status, name, message):
    text = json.dumps({"RemoteException": {"exception": name, "message": message}})
    return Answer(status, text.encode())


@needs_service("hdfs")
class HdfsTest(storage_support.Contract):
    standby: Service

    @classmethod
    def setUpClass(cls):
        cls.service = Service("hdfs")
        cls.addClassCleanup(cls.service.close)
        cls.standby = Service("hdfs", HDFS_ROLE="standby")
        cls.addClassCleanup(cls.standby.close)
        cls.service.wait_until_ready()
        cls.standby.wait_until_ready()

    def location(self, proxy):
        scheme = "swebhdfs" if proxy.url.startswith("https") else "webhdfs"
        return f"{scheme}://{proxy.address}/{self.path}", {}

    def test_the_body_goes_to_the_data_node_alone(self):
        content = self.upload("deep/new/folders/file", 5 << 20)
        bodies = [(sent.matches(TO_DATA_NODE), sent.body)
                  for sent in self.proxy.requests if sent.body]
        self.assertEqual(bodies, [(True, content)])
        self.assertEqual(self.store.names("deep/new/folders"), ["file"])

    def test_a_file_keeps_its_data_node_until_that_fails(self):
        content = self.upload("file", 1000)
        for offset, requests in [(0, 2), (100, 1), (200, 1)]:
            self.proxy.requests.clear()
            self.assertEqual(self.store("read", "file", offset, 10), content[offset:offset + 10])
            self.assertEqual(len(self.proxy.requests), requests)
        self.proxy.treat(FROM_DATA_NODE, lambda _: exception(403, "InvalidToken", "it is old"))
        self.assertEqual(self.store("read", "file", 300, 10), content[300:310])

    def test_a_broken_upload_never_has_the_name(self):
        def break_off(request):
            whole, request.body = len(request.body), request.body[:50_000]
            return request.forward(claimed_length=whole)

        self.proxy.treat_all(TO_DATA_NODE, break_off)
        with self.fails("^unreachable"):
            self.upload("folder/file", 100_000)
        self.proxy.heal()
        self.assertNotIn("file", self.store.names("folder"))
        # The broken ones may still hold their leases, which a new name does not meet.
        self.assertEqual(self.upload("folder/file", 100_000), self.store("get", "folder/file"))

    def test_a_copy_that_is_short_or_changed_is_made_again(self):
        def altered(change):
            def treatment(request):
                request.body = change(request.body)
                return request.forward()
            return treatment

        self.proxy.treat(TO_DATA_NODE, altered(lambda body: body[:-1]))
        self.proxy.treat(TO_DATA_NODE, altered(lambda body: body[::-1]))
        self.assertEqual(self.upload("file", 1000), self.store("get", "file"))
        self.assertEqual(self.proxy.count(TO_DATA_NODE), 3)

    def test_a_rename_whose_answer_is_lost_knows_its_own_file(self):
        self.proxy.treat("op=RENAME", lose_the_answer)
        self.assertEqual(self.store("create", "folder/key", "mine"), b"created")
        self.proxy.treat("op=RENAME", lose_the_answer)
        self.assertEqual(self.upload("folder/file", 1000), self.store("get", "folder/file"))
        self.assertEqual(self.store.names("folder"), ["file", "key"])

    def test_a_rename_that_fails_inside_a_200_is_no_success(self):
        def plain_rename(request):
            request.target = request.target.replace("&renameoptions=NONE", "")
            return request.forward()

        self.proxy.treat_all("op=RENAME", plain_rename)
        self.assertEqual(self.store("create", "key", "first"), b"created")
        self.assertEqual(self.store("create", "key", "second"), b"taken")

    def test_a_folder_is_not_moved_into(self):
        self.store("create", "folder/inner/key", "text")
        with self.fails("^(refused|unreachable)"):
            self.upload("folder/inner", 10)
        self.assertEqual(self.store.names("folder/inner"), ["key"])

    def test_a_standby_and_a_dead_name_node_are_passed_over(self):
        standby = self.start_proxy(self.standby.port)
        nodes = f"127.0.0.1:{free_port()},{standby.address},{self.proxy.address}"
        store = self.open_store(f"webhdfs://{nodes}/{self.path}")
        self.assertEqual(store.names("folder"), [])
        content = self.upload("folder/file", 1000, store)
        self.assertEqual(store("get", "folder/file"), content)
        self.assertEqual(len(standby.requests), 1)
        with self.fails("^unreachable: .*StandbyException"):
            self.open_store(f"webhdfs://{standby.address}/{self.path}")("get", "folder/file")

    def test_a_write_that_a_standby_redirects_goes_to_the_active_one(self):
        # A standby that knows a DataNode redirects, and only that then finds it out.
        deposed = self.start_proxy()
        deposed.treat_all(TO_DATA_NODE, lambda _: exception(403, "StandbyException", "not active"))
        store = self.open_store(f"webhdfs://{deposed.address},{self.proxy.address}/{self.path}")
        self.assertEqual(self.upload("file", 1000, store), self.store("get", "file"))
        self.assertEqual(len(deposed.requests), 2)

    def test_a_token_that_the_server_echoes_is_not_shown(self):
        self.proxy.treat_all("", lambda request: exception(403, "InvalidToken", request.target))
        output = self.failed_start(HERMOD_HDFS_TOKEN_FILE=str(self.write_file("file", b"hush")))
        self.assertIn("delegation=[secret]", output)
        self.assertNotIn("hush", output)

    def test_a_secure_name_node_cannot_redirect_to_plain_http(self):
        certificate, key = self.make_certificate()
        secure = self.start_proxy(tls_files=(certificate, key))
        plain = f"http://localhost:{self.proxy.server_port}/?delegation=token"
        secure.treat_all("op=OPEN", lambda _: Answer(307, headers={"Location": plain}))
        with self.fails("^refused"):
            self.open_store(self.location(secure)[0], SSL_CERT_FILE=str(certificate))("get", "key")
        self.assertEqual(self.proxy.requests, [])

    def test_wrong_settings_are_named_at_the_start(self):
        self.assertIn("AccessControlException", self.failed_start(HADOOP_USER_NAME="stranger"))
        self.assertIn("has ':', '%' or '+'", self.failed_start(self.url + "/10:30"))
        self.proxy.treat_all("", lambda _: Answer(404, b"<html>"))
        self.assertIn("not a reply of WebHDFS", self.failed_start())


@needs_service("hdfs")
class KerberosTest(storage_support.StorageTest):
    @classmethod
    def setUpClass(cls):
        cls.service = Service("hdfs", HDFS_ROLE="secure")
        cls.addClassCleanup(cls.service.close)
        cls.service.wait_until_ready()

    def location(self, proxy):
        return (f"webhdfs://{proxy.address}/{self.path}",
                {"KRB5_CONFIG": str(self.service.folder / "krb5.conf")})

    def with_ticket(self):
        return {"KRB5CCNAME": str(self.service.folder / "tickets")}

    def test_a_ticket_is_used_once_the_name_node_asks(self):
        self.assertIn("it wants Kerberos", self.failed_start())
        store = self.open_store(**self.with_ticket())
        content = self.upload("file", 1000, store)
        self.assertEqual(store("read", "file", 10, 20), content[10:30])

    def test_a_delegation_token_is_used_and_can_be_replaced(self):
        file = self.write_file("token", b"abcdefgh")
        store = self.open_store(HERMOD_HDFS_TOKEN_FILE=str(file))
        with self.fails("^refused: .*SecurityException"):
            store("get", "file")
        url = f"http://127.0.0.1:{self.service.port}/webhdfs/v1/?op=GETDELEGATIONTOKEN"
        reply = subprocess.check_output(["curl", "--silent", "--negotiate", "--user", ":", url],
                                        env=self.environment(**self.with_ticket()))
        file.write_text(json.loads(reply)["Token"]["urlString"] + "\n")
        self.assertEqual(self.upload("file", 1000, store), store("get", "file"))
