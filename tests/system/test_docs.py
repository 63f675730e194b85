"""The examples of the README and of docs/, run as they are printed."""

import re
import subprocess

from system.support import BUILD, CLEAN_ENVIRONMENT, PROJECT, SystemTest

PAGES = [*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (PROJECT / page).read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(SystemTest):
    def shell(self, server, script):
        script = script.replace("localhost:7440", f"127.0.0.1:{server.port}")
        variables = {"HERMOD_URL": server.url, "PATH": f"{BUILD}:{CLEAN_ENVIRONMENT['PATH']}"}
        done = subprocess.run(["bash", "-ec", script.replace("build/hermod", "hermod")],
                              env=CLEAN_ENVIRONMENT | variables, cwd=self.folder,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_the_readme_writes_and_finds_a_row(self):
        output = self.shell(self.start_server(), examples("README.md", "sh")[1])
        self.assertRegex(output, r'"accepted": ?2')
        self.assertRegex(output, r"cart\W+1\b")

    def test_each_way_in(self):
        server, broker = self.start_server(), self.start_broker()
        line = '10.0.0.1 - - [01/Mar/2026:12:00:00 +0100] "GET /a HTTP/1.1" 404 7 "-" "curl"'
        self.write_file("sales.csv", b"item;price\nhat;2,5\n")
        self.shell(server, f"echo '{line}' | gzip > access.log.gz")
        self.shell(server, examples("docs/input.md", "sh")[0].replace("kafka:9092", broker.address))
        server.rows("COMMIT TABLE sales")
        self.assertEqual(server.rows("SELECT path, status FROM web"), [["/a", 404]])
        self.assertEqual(server.rows("SELECT item, price FROM sales"), [["hat", 2.5]])
        self.assertEqual(server.rows("SELECT DISTINCT name FROM _sources"), [["app"]])

    def test_the_first_query_of_the_sql_page(self):
        server = self.start_server()
        messages = ["timeout", "a timeout", "timeout, will retry", "fine"]
        server.insert("logs", [{"ts": server.value("SELECT now()"), "service": "cart",
                                "http": {"status": 500}, "message": text} for text in messages])
        rows = server.rows(examples("docs/sql.md", "sql")[0])
        self.assertEqual(sum(errors for _, _, errors in rows), 2)

    def test_the_product_search_gives_the_rows_in_its_comments(self):
        server = self.start_server()
        script = "".join(examples("docs/ordering.md", "sql"))
        statements = re.findall(r"(\w[^;]*);\n((?:-- .*\n)*)", script)
        self.assertTrue(any(comments for _, comments in statements))
        for statement, comments in statements:
            expected = [re.split(r"  +", line[3:]) for line in comments.splitlines()]
            rows = [[str(value) for value in row] for row in server.rows(statement)]
            self.assertEqual(rows, expected, statement)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / file if file else page
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))
