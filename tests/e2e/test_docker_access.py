"""What of the machine a container may have, and what needs the operator's consent."""

from harness.api import events
from harness.docker import DockerCase

CHOWN, NET_ADMIN, NET_RAW, SYS_ADMIN, SYS_TIME = 0, 12, 13, 21, 25

TEMPLATE = """
template {
  destination = "%s"
  data        = "%s"
}
"""


def mount(kind, source, target="/mnt", more=""):
    return f'mount {{\ntype = "{kind}"\nsource = "{source}"\ntarget = "{target}"\n{more}\n}}\n'


class Files(DockerCase):
    def test_folders_of_the_allocation(self):
        self.start_agent()
        alloc = self.launch(
            task=TEMPLATE % ("local/a", "plain ") + TEMPLATE % ("secrets/b", "hidden ") + """
                user = "1234" """)
        script = "cat /local/a /secrets/b; stat -f -c %T /secrets; echo shared > /alloc/data/c"
        self.assertEqual(self.engine.shell(alloc, script), "plain hidden tmpfs")
        self.assertEqual(self.api.fs("cat", alloc, "alloc/data/c").text, "shared\n")

    def test_sources_in_the_allocation_need_no_consent(self):
        self.start_agent()
        alloc = self.launch(task=TEMPLATE % ("local/conf/a", "word "), config="""
            volumes = ["local/conf/a:/etc/a:ro", "../alloc/data:/data"]
            mounts  = [{ type = "bind", source = "local/conf", target = "/listed" }]
            mount {
              type   = "tmpfs"
              target = "/scratch"
              tmpfs_options { size = 1048576 }
            }
            """ + mount("bind", "local/conf", more="readonly = true"))
        for script, expected in {
            "cat /etc/a /mnt/a /listed/a": "word word word",
            "touch /etc/a /mnt/a /listed/a 2>&1 | grep -c Read-only": "2",
            "touch /data/made; ls /alloc/data": "made",
            "df -k /scratch | awk 'END { print $1, $2 }'": "tmpfs 1024",
        }.items():
            self.assertEqual(self.engine.shell(alloc, f"({script}) | cat"), expected, script)

    def test_host_paths_and_named_volumes_with_consent(self):
        folder = self.sandbox.write("host/a", "host ").parent
        self.start_agent("volumes { enabled = true }")
        self.output(
            "cat /one/a /mnt/a > /named/b",
            f'volumes = ["{folder}:/one"]\n{mount("bind", folder)}'
            + mount("volume", "kept", "/named"))
        self.assertEqual(
            self.output("cat /v/b", 'volume_driver = "local"\nvolumes = ["kept:/v"]', name="next"),
            "host host")
        self.assert_fails(mount("bind", folder / "absent"), f"{folder}/absent", name="absent")
        self.assertIn(f"{folder}/absent", self.drover("why", "absent").text)

    def test_host_volumes_need_no_consent(self):
        folder = self.sandbox.shared_folder("host")
        self.start_agent(client=f"""
            host_volume "open" {{ path = "{folder}" }}
            host_volume "closed" {{
              path      = "{folder}"
              read_only = true
            }}""")
        group = task = ""
        for name, source, volume, mounted in (
            ("a", "open", "false", "false"), ("b", "open", "false", "true"),
            ("c", "open", "true", "false"), ("d", "closed", "true", "false"),
        ):
            group += f"""volume "{name}" {{
                type      = "host"
                source    = "{source}"
                read_only = {volume}
            }}\n"""
            task += f"""volume_mount {{
                volume      = "{name}"
                destination = "/{name}"
                read_only   = {mounted}
            }}\n"""
        script = "for n in a b c d; do touch /$n/$n; echo /$n/*; done"
        self.assertEqual(
            self.output(script, group=group, task=task).split(), ["/a/a", "/b/a", "/c/a", "/d/a"])
        self.assertEqual([path.name for path in folder.iterdir()], ["a"])


class Consent(DockerCase):
    def capabilities(self, config, name):
        mask = int(self.engine.process(self.launch(config, name=name)).status("CapBnd"), 16)
        return {bit for bit in range(64) if mask >> bit & 1}

    def test_refusals_name_the_setting_and_are_not_retried(self):
        folder = self.sandbox.shared_folder("host")
        self.start_agent()
        for number, (config, setting) in enumerate((
            ("privileged = true", "allow_privileged"),
            *((f'{kind}_mode = "host"', "allow_privileged")
              for kind in ("pid", "ipc", "uts", "userns")),
            ('cap_add = ["net_raw"]', "allow_caps"),
            ('cap_add = ["CAP_SYS_ADMIN"]', "allow_caps"),
            ('cap_add = ["all"]', "allow_caps"),
            ('runtime = "other"', "allow_runtimes"),
            (f'volumes = ["{folder}:/mnt"]', "volumes"),
            ('volumes = ["../../../../host:/mnt"]', "volumes"),
            ('volume_driver = "local"\nvolumes = ["named:/mnt"]', "volumes"),
            (mount("bind", folder), "volumes"),
            (mount("bind", "local/../../.."), "volumes"),
            (mount("volume", "named"), "volumes"),
        )):
            with self.subTest(config):
                name = f"job-{number}"
                self.assert_fails(config, setting, name=name, restart="attempts = 2")
                self.assertFalse(events(self.api.wait_for_alloc("failed", name), kind="Restarting"))
        self.assertEqual(self.engine.count_events("create"), 0)

    def test_link_out_of_the_allocation_is_a_host_path(self):
        folder = self.sandbox.shared_folder("host")
        self.start_agent()
        self.assert_fails('volumes = ["../alloc/link:/mnt"]', "volumes", group=f"""
            task "link" {{
              driver = "raw_exec"
              lifecycle {{ hook = "prestart" }}
              config {{
                command = "/bin/ln"
                args    = ["-s", "{folder}", "${{NOMAD_ALLOC_DIR}}/link"]
              }}
            }}""")
        self.assertEqual(self.engine.count_events("create"), 0)

    def test_default_capabilities(self):
        self.start_agent()
        usual = self.capabilities("", "usual")
        self.assertEqual(usual & {CHOWN, NET_ADMIN, NET_RAW, SYS_ADMIN}, {CHOWN})
        self.assertEqual(self.capabilities('cap_drop = ["chown"]', "less"), usual - {CHOWN})
        self.assertEqual(
            self.capabilities('cap_drop = ["all"]\ncap_add = ["CHOWN"]', "one"), {CHOWN})

    def test_listed_capabilities_are_the_only_ones(self):
        self.start_agent('allow_caps = ["chown", "net_admin"]')
        self.assertEqual(self.capabilities("", "usual"), {CHOWN})
        self.assertEqual(self.capabilities('cap_add = ["net_admin"]', "more"), {CHOWN, NET_ADMIN})
        self.assert_fails('cap_add = ["sys_time"]', "allow_caps")

    def test_full_consent(self):
        self.start_agent('allow_privileged = true\nallow_caps = ["all"]\nallow_runtimes = ["own"]')
        self.assertIn(SYS_TIME, self.capabilities('cap_add = ["sys_time"]', "clock"))
        own = self.agent.process.status("CapBnd")
        if "0" not in f"{int(own, 16):b}":
            self.assertIn(SYS_ADMIN, self.capabilities("privileged = true", "privileged"))
        else:  # This machine withholds a capability, so the engine is asked for too much.
            self.assert_fails("privileged = true", "unable to apply caps", name="privileged")
        shared = self.launch(
            'pid_mode = "host"\nipc_mode = "host"\nuts_mode = "host"\nuserns_mode = "host"\n'
            'cgroupns = "private"')
        settings = self.engine.inspect(shared)["HostConfig"]
        modes = [settings[f"{kind}Mode"] for kind in ("Pid", "Ipc", "UTS", "Userns", "Cgroupns")]
        self.assertEqual(modes, ["host"] * 4 + ["private"])
        self.assert_fails('runtime = "own"', "runtime", "own", name="unknown-to-the-engine")
