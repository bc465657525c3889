"""Archives are unpacked within their destination and their limits, or not at all."""

import hashlib
import os
import random
import stat
import tarfile

from harness.artifacts import (
    ArtifactCase, artifact, compress, contents, entry, symlink, tar, zipped)
from harness.web import chunked

FILES = {"top": b"1", "app/bin/run": b"2", "app/données": b"3"}
ENTRIES = [entry(name, data) for name, data in FILES.items()]
COMPRESSORS = {"gz": "gzip", "bz2": "bzip2", "xz": "xz", "zst": "zstd"}
SHORT_FORMS = {"tgz": "gz", "tbz2": "bz2", "txz": "xz", "tzst": "zst"}


class Archives(ArtifactCase):
    def setUp(self):
        super().setUp()
        self.start_agent()

    def test_every_type(self):
        plain = tar(*ENTRIES)
        archives = {"tar": plain, "zip": zipped(*ENTRIES)}
        archives |= {f"tar.{end}": compress(tool, plain) for end, tool in COMPRESSORS.items()}
        archives |= {short: archives[f"tar.{end}"] for short, end in SHORT_FORMS.items()}
        for end, data in archives.items():
            with self.subTest(end):
                self.assert_fetches(self.web.serve(f"/app-1.2.{end}", data), FILES)

    def test_one_compressed_file(self):
        for end, tool in COMPRESSORS.items():
            with self.subTest(end):
                url = self.web.serve(f"/notes.txt.{end}", compress(tool, b"text"))
                local = self.fetch(url, artifact(url, "local/named", "file"))
                self.assertEqual(contents(local), {"notes.txt": b"text", "named": b"text"})

    def test_option_overrides_the_name(self):
        data = zipped(*ENTRIES)
        self.assert_fetches(artifact(self.web.serve("/latest", data), archive="zip"), FILES)
        self.assert_fetches(self.web.serve("/a.zip", data) + "?archive=false", {"a.zip": data})

    def test_modes_and_checksum(self):
        data = compress("gzip", tar(*ENTRIES))
        url = self.web.serve("/a.tgz", data)
        checksum = f"sha256:{hashlib.sha256(data).hexdigest()}"
        local = self.fetch(artifact(url, "local/a/b", "dir", checksum=checksum))
        self.assertEqual(contents(local / "a/b"), FILES)
        self.assert_fails(artifact(url, checksum=f"sha256:{'0' * 64}"), "checksum")
        self.assert_fails(artifact(url, "local/one", "file"), "file")
        single = self.web.serve("/single.zip", zipped(entry("only", b"1")))
        self.assert_fetches(artifact(single, "local/one", "file"), {"one": b"1"})

    def test_one_folder_of_it(self):
        url = self.web.serve("/a.tar", tar(*ENTRIES, symlink("out", self.sandbox.tmp)))
        self.assert_fetches(f"{url}//app", {"bin/run": b"2", "données": b"3"})
        self.assert_fetches(f"{url}//app/bin?archive=tar", {"run": b"2"})
        self.assert_fetches(f"{url}//ap*", {"bin/run": b"2", "données": b"3"})
        self.assert_fails(f"{url}//*", r"\*")
        self.assert_fails(f"{url}//..", r"\.\.")
        self.assert_fails(f"{url}//absent", "absent")
        self.assert_fails(f"{url}//out", "out")

    def test_two_archives_share_folders(self):
        first, second = tar(*ENTRIES), tar(entry("app/bin/other", b"4"), entry("top", b"5"))
        local = self.fetch(self.web.serve("/a.tar", first), self.web.serve("/b.tar", second))
        self.assertEqual(contents(local), FILES | {"app/bin/other": b"4", "top": b"5"})

    def test_what_is_in_the_way_is_replaced(self):
        first = tar(entry("file", b"1"), entry("folder/inner", b"1"), entry("kept", b"1"))
        second = tar(entry("file/inner", b"2"), entry("folder", b"2"))
        local = self.fetch(self.web.serve("/a.tar", first), self.web.serve("/b.tar", second))
        self.assertEqual(contents(local), {"file/inner": b"2", "folder": b"2", "kept": b"1"})

    def test_clash_with_a_folder_of_the_task_leaves_nothing(self):
        entries = (entry(name, b"2") for name in ("a", "b", "local", "y", "z"))
        job_id = self.launch(
            self.web.serve("/m", b"1"), artifact(self.web.serve("/a.tar", tar(*entries)), "."))
        folder = self.task_dir(self.outcome(job_id, "failed"))
        self.assertEqual(contents(folder / "local"), {"m": b"1"})
        self.assertEqual([name for name in "abyz" if (folder / name).exists()], [])

    def test_permissions_and_links_are_kept_but_not_set_user_id(self):
        modes = {"private": 0o600, "program": 0o755, "raised": 0o6755}
        entries = [entry(f"./{name}", b"1", mode) for name, mode in modes.items()]
        entries.append(symlink("soft", "program"))
        extras = (
            entry("./", mode=0o755, kind=tarfile.DIRTYPE),
            entry("empty", mode=0o750, kind=tarfile.DIRTYPE),
            entry("hard", kind=tarfile.LNKTYPE, link="./private", mode=0o600))
        for name, data in (("a.zip", zipped(*entries)), ("a.tar", tar(*entries, *extras))):
            with self.subTest(name):
                local = self.fetch(self.web.serve(f"/{name}", data))
                found = {name: stat.S_IMODE((local / name).stat().st_mode) for name in modes}
                self.assertEqual(found, modes | {"raised": 0o755})
                self.assertEqual(os.readlink(local / "soft"), "program")
        self.assertTrue((local / "hard").samefile(local / "private"))
        self.assertEqual((local / "empty").stat().st_mode, stat.S_IFDIR | 0o750)

    def test_damaged_archive_leaves_nothing(self):
        entries = *ENTRIES, entry("last", random.randbytes(200_000))
        flipped = bytearray(zipped(*entries))
        flipped[100_000] ^= 1
        for name, data in {
            "short.tar": tar(*entries)[:100_000],
            "short.tgz": compress("gzip", tar(*entries))[:100_000],
            "short.gz": compress("gzip", tar(*entries))[:100_000],
            "flipped.zip": bytes(flipped),
            "page.zip": b"<html>Please log in</html>",
            "page.gz": b"<html>Please log in</html>",
            "empty.tgz": b"",
        }.items():
            with self.subTest(name):
                self.assert_fails(self.web.serve(f"/{name}", data), name)

    def test_archive_cannot_leave_its_destination(self):
        victim = self.sandbox.write("outside/victim", "safe")
        outside, climb = victim.parent, "../" * 20
        for name, data in {
            "absolute.tar": tar(entry(victim, b"x")),
            "absolute.zip": zipped(entry(victim, b"x")),
            "parent.tar": tar(*ENTRIES, entry("../victim", b"x")),
            "climb.tar": tar(entry(f"a/{climb}{victim}", b"x")),
            "climb.zip": zipped(entry(f"{climb}{victim}", b"x")),
            "link.tar": tar(symlink("a", outside), entry("a/victim", b"x")),
            "link.zip": zipped(symlink("a", f"{climb}{outside}"), entry("a/new", b"x")),
            "hard.tar": tar(entry("a", kind=tarfile.LNKTYPE, link=victim)),
            "hard-climb.tar": tar(entry("a", kind=tarfile.LNKTYPE, link=f"{climb}{victim}")),
            "hard-link.tar": tar(
                symlink("a", outside), entry("b", kind=tarfile.LNKTYPE, link="a/victim")),
            "device.tar": tar(entry("a", kind=tarfile.CHRTYPE)),
        }.items():
            with self.subTest(name):
                self.assert_fails(self.web.serve(f"/{name}", data), name)
                self.assertEqual(contents(outside), {"victim": b"safe"})
                self.assertEqual(victim.stat().st_nlink, 1)

    def test_later_entry_replaces_a_link_and_does_not_follow_it(self):
        victim = self.sandbox.write("outside/victim", "safe")
        data = tar(
            symlink("a", victim), entry("a", b"1"), symlink("b", victim.parent),
            entry("b", mode=0o755, kind=tarfile.DIRTYPE), entry("b/victim", b"2"))
        self.assert_fetches(self.web.serve("/a.tar", data), {"a": b"1", "b/victim": b"2"})
        self.assertEqual(contents(victim.parent), {"victim": b"safe"})

    def test_link_from_an_earlier_artifact_is_not_followed(self):
        victim = self.sandbox.write("outside/victim", "safe")
        links = self.web.serve("/a.tar", tar(symlink("a", victim.parent), symlink("b", victim)))
        file = self.web.serve("/victim", b"x")
        local = self.fetch(links, artifact(file, "local/a"))
        self.assertEqual(contents(local), {"a/victim": b"x"})
        local = self.fetch(links, artifact(file, "local/b", "file"))
        self.assertEqual(contents(local), {"b": b"x"})
        archive = self.web.serve("/b.tar", tar(entry("a/victim", b"x")))
        self.assertEqual(contents(self.fetch(links, archive)), {"a/victim": b"x"})
        self.assertEqual(contents(victim.parent), {"victim": b"safe"})

    def test_variable_cannot_lead_out_of_the_allocation(self):
        outside = self.sandbox.shared_folder("outside")
        url = self.web.serve("/file", b"x")
        for block in (artifact(url, "local/${WAY}"), artifact(url, filename="${WAY}/file")):
            self.outcome(self.launch(block, Env={"WAY": f"{'../' * 20}{outside}"}), "failed")
        self.assertEqual(contents(outside), {})


class Limits(ArtifactCase):
    def files(self, count, size=0):
        entries = (entry(n, bytes(size)) for n in range(count))
        return self.web.serve(f"/{count}-{size}.tgz", compress("gzip", tar(*entries)))

    def test_size_and_count(self):
        self.start_agent("""
            http_max_size                  = "100KB"
            decompression_size_limit       = "1MB"
            decompression_file_count_limit = 5
        """)
        self.fetch(self.web.serve("/fits", bytes(100_000)), self.files(5, 200_000))
        zeros = bytes(2**21)
        for source, setting in (
            (self.web.serve("/told", bytes(110_000)), "http_max_size"),
            (self.web.serve("/untold", chunked(bytes(110_000))), "http_max_size"),
            (self.files(5, 220_000), "decompression_size_limit"),
            (self.web.serve("/a.gz", compress("gzip", zeros)), "decompression_size_limit"),
            (self.web.serve("/a.zip", zipped(entry("a", zeros))), "decompression_size_limit"),
            (self.files(6), "decompression_file_count_limit"),
        ):
            with self.subTest(source):
                self.assert_fails(source, setting)
        self.assertEqual(len(self.web.visits), 8)

    def test_default_count(self):
        self.start_agent()
        self.assert_fails(self.files(4097), "4096")

    def test_zero_is_no_limit(self):
        self.start_agent('decompression_size_limit = "0"\ndecompression_file_count_limit = 0')
        self.assertEqual(len(os.listdir(self.fetch(self.files(4097, 1)))), 4097)
