"""What an exec task sees of the machine's files, and what it does not."""

import os

from harness.api import events
from harness.isolation import (
    ABSENT, DENIED, READ_ONLY, REST, ROOT_ALLOWED, IsolationCase, host_volume, isolated, mount,
    resting, volume)
from harness.jobs import restarts, service, task, template

PROGRAMS = {name: name for name in ("/bin", "/lib", "/lib64", "/usr")}
SECRET = [template("hidden", "secrets/key")]


def chroot_env(folders):
    return "chroot_env {\n" + "".join(f'"{a}" = "{b}"\n' for a, b in folders.items()) + "}\n"


class Root(IsolationCase):
    def test_has_its_own_folders_and_the_machines_programs(self):
        self.start_agent()
        script = """
            echo $PWD $NOMAD_ALLOC_DIR $NOMAD_TASK_DIR $NOMAD_SECRETS_DIR
            echo $(ls /)
            echo $(ls -A /tmp /run 2> /dev/null | grep -v -e : -e resolv -e systemd)
            touch /own /alloc/own /local/own /tmp/own
        """
        folders, names, others = self.lines(isolated(script))
        self.assertEqual(folders, "/ /alloc /local /secrets")
        bound = set(filter(os.path.exists, "/bin /etc /lib /lib32 /lib64 /sbin /usr".split()))
        own = set("/alloc /dev /local /private /proc /secrets /sys /tmp".split())
        self.assertEqual({f"/{name}" for name in names.split()} - {"/run"}, bound | own)
        self.assertEqual(others, "")
        for name in ("main", "alloc", "main/local", "main/tmp"):
            self.assertTrue((self.agent.alloc_dir(self.alloc) / name / "own").exists(), name)

    def test_binds_are_read_only_and_nothing_is_copied(self):
        self.start_agent(extra=ROOT_ALLOWED)
        script = """
            stat -Lc %d:%i /usr/bin/env /etc/passwd
            for path in /etc/passwd /bin/env /lib /usr /proc/sys/kernel/shmmax /sys/fs/cgroup; do
              [ -w $path ] && echo $path is writable
            done
            try write /etc/passwd
        """
        files = [f"{s.st_dev}:{s.st_ino}" for s in map(os.stat, ("/usr/bin/env", "/etc/passwd"))]
        self.assertEqual(self.lines(isolated(script, User="root")), [*files, READ_ONLY])
        self.assertLess(len(list(self.agent.alloc_dir(self.alloc).rglob("*"))), 50)

    def test_mounts_do_not_show_outside(self):
        self.start_agent()
        alloc = self.api.run(service(isolated()))
        resting()
        self.assertEqual(self.sandbox.mounts(), [self.agent.alloc_dir(alloc) / "main/secrets"])

    def test_dev_is_small_and_works(self):
        self.start_agent()
        script = """
            set -e
            echo $(stat -c '%F %n' /dev/* /dev/pts/* | grep special | sed 's|.*/||' | sort)
            head -c 3 /dev/urandom | wc -c
            cat <(echo substituted)
            echo out > /dev/stdout
            : > /dev/null > /dev/shm/own 3< /dev/ptmx
        """
        self.assertEqual(
            self.lines(isolated(script)),
            ["full null ptmx random tty urandom zero", "3", "substituted", "out"])

    def test_machines_devices_are_bound_read_only(self):
        self.start_agent()
        script = "awk '$2 == \"/dev/null\" { print substr($4, 1, 3) }' /proc/self/mounts"
        self.assertEqual(self.lines(isolated(script)), ["ro,"])

    def test_command_and_work_dir_count_from_inside(self):
        self.start_agent()
        script = [template("#!/bin/sh\npwd", "local/run")]
        for command in ("run", "local/run", "/local/run", "${NOMAD_TASK_DIR}/run", "pwd"):
            with self.subTest(command):
                config = {"command": command, "work_dir": "/alloc/data"}
                main = isolated(Config=config, Templates=script)
                self.assertEqual(self.lines(main), ["/alloc/data"])
        outside = self.sandbox.write("outside", "#!/bin/sh\n")
        outside.chmod(0o755)
        self.assert_cannot_start(isolated(Config={"command": str(outside)}), str(outside))

    def test_absent_work_dir_is_named(self):
        self.start_agent()
        self.assert_cannot_start(isolated(config={"work_dir": "/absent"}), "/absent")

    def test_templates_are_laid_over_the_machines_files(self):
        etc = self.sandbox.write("etc/hosts", "machine's\n").parent
        self.sandbox.write("etc/app/kept", "kept\n")
        self.start_agent(client=chroot_env(PROGRAMS | {etc: "/etc"}))
        templates = [template("own\n", "etc/hosts"), template("new\n", "etc/app/new/conf")]
        main = isolated("cat /etc/hosts /etc/app/new/conf /etc/app/kept", Templates=templates)
        self.assertEqual(self.lines(main), ["own", "new", "kept"])
        self.assertEqual((etc / "hosts").read_text(), "machine's\n")
        self.assertEqual(sorted(path.name for path in etc.rglob("*")), ["app", "hosts", "kept"])

    def test_laying_over_keeps_the_mounts_below(self):
        """As /etc/resolv.conf and /etc/hosts are, where the agent runs in a container."""
        self.sandbox.mount_small_disk(self.sandbox.path / "etc/below", 1)
        self.sandbox.write("etc/below/file", "deep")
        self.start_agent(client=chroot_env(PROGRAMS | {self.sandbox.path / "etc": "/etc"}))
        main = isolated("try read /etc/below/file", Templates=[template("own", "etc/own")])
        self.assertEqual(self.lines(main), ["ok"])

    def test_laying_over_opens_no_shut_folder(self):
        etc = self.sandbox.write("etc/open", "").parent
        self.sandbox.write("etc/shut/key", "hidden").parent.chmod(0o700)
        self.sandbox.write("etc/key", "hidden").chmod(0o600)
        self.start_agent(client=chroot_env(PROGRAMS | {etc: "/etc"}))
        script = "try read /etc/open; cat /etc/shut/key /etc/key; ls /etc/shut | grep key; true"
        main = isolated(script, Templates=[template("own", "etc/shut/own")])
        self.assertEqual(self.lines(main), ["ok"])

    def test_chroot_env_replaces_the_list(self):
        tools = self.sandbox.shared_folder("tools")
        self.sandbox.mount_small_disk(tools / "below", 1)
        self.sandbox.write("tools/below/file", "deep\n").chmod(0o666)
        self.start_agent(client=chroot_env(PROGRAMS | {
            tools: "/opt/tools",
            self.sandbox.write("single", "single\n"): "/etc/single",
            self.sandbox.path / "absent": "/absent"}))
        script = """
            cat /opt/tools/below/file /etc/single
            try write /opt/tools/new; try write /opt/tools/below/file; try read /etc/passwd
        """
        self.assertEqual(
            self.lines(isolated(script)), ["deep", "single", READ_ONLY, READ_ONLY, ABSENT])


class Privacy(IsolationCase):
    def start_owners(self):
        """Three tasks that run as nobody, each with a secret."""
        tasks = (
            isolated(REST, "private", Templates=SECRET),
            isolated(REST, "host", {"pid_mode": "host"}, Templates=SECRET),
            task(REST, "raw", User="nobody", Templates=SECRET))
        self.owners = self.agent.alloc_dir(self.api.run(service(*tasks)))
        return [resting(owner["Name"]) for owner in tasks]

    def assert_hidden(self, paths, control, config=None, groups=None, **fields):
        """`control` is readable, to show that the rest were looked for in the right way."""
        script = "".join(f"try read {path}\n" for path in (control, *paths))
        first, *rest = self.lines(isolated(script, config=config, **fields), **groups or {})
        self.assertEqual(first, "ok")
        answers = dict(zip(paths, rest, strict=True))
        self.assertEqual({p: a for p, a in answers.items() if a not in (ABSENT, DENIED)}, {})

    def private_files(self):
        found = [self.agent.data_dir / "client/client-id", *self.owners.glob("*/secrets/key")]
        self.assertEqual([path.exists() for path in found], [True] * 4)
        return found

    def test_no_path_leads_to_a_sibling_or_the_agent(self):
        self.start_agent()
        self.start_owners()
        self.assert_hidden(self.private_files(), "/etc/passwd")
        script = "try read /alloc/../other/secrets/key; try read ../other/secrets/key"
        other = isolated(REST, "other", Templates=SECRET)
        other["Lifecycle"] = {"Hook": "prestart", "Sidecar": True}
        self.assertEqual(self.lines(isolated(script), other), [ABSENT, ABSENT])

    def test_data_dir_is_masked_wherever_it_is_bound(self):
        top, data = self.sandbox.path, self.sandbox.path / "data"
        self.sandbox.write("control", "")
        (top / "link").symlink_to(top)
        folders = {top: top, top / "link": "/linked", data: "/whole"}
        self.start_agent(
            client=chroot_env(PROGRAMS | folders) + host_volume("top", top), extra=ROOT_ALLOWED)
        self.start_owners()
        names = [path.relative_to(data) for path in self.private_files()]
        places = data, "/linked/data", "/whole", "/volume/data"
        paths = [f"{place}/{name}" for place in places for name in names]
        for user in ("nobody", "root"):
            self.assert_hidden(
                paths, "/linked/control", groups={"Volumes": {"top": volume("top")}}, User=user,
                VolumeMounts=[mount("top", "/volume")])

    def test_part_of_the_agents_data_cannot_be_bound(self):
        for name in ("alloc", "client", "server"):
            inside = self.sandbox.write(f"data/{name}/file", "").parent
            for client in (chroot_env({inside: "/part"}), host_volume("part", inside)):
                agent = self.new_agent(client=client)
                agent.spawn()
                self.assertEqual(agent.wait_for_exit(), 1)
                self.assertIn(str(inside), agent.log())
        self.start_agent(client=host_volume("db", self.sandbox.write("data/db/file", "").parent))

    def test_host_pid_mode_opens_no_way_through_proc(self):
        self.start_agent(extra=ROOT_ALLOWED)
        owners = self.start_owners()
        paths = [f"/proc/{p.pid}/{name}" for p in owners for name in ("cwd/secrets/key", "environ")]
        for process in (self.agent.process, *(owner.parent() for owner in owners)):
            paths += [f"/proc/{process.pid}/root{path}" for path in self.private_files()]
        for user in ("nobody", "root"):
            self.assert_hidden(
                paths, f"/proc/{owners[0].pid}/status", {"pid_mode": "host"}, User=user)

    def test_volume_of_proc_opens_no_way_through_it(self):
        self.start_agent(client=host_volume("proc", "/proc", read_only=True))
        owners = self.start_owners()
        self.assert_hidden(
            [f"/host/{p.pid}/{name}" for p in owners for name in ("cwd/secrets/key", "environ")],
            f"/host/{owners[0].pid}/status", VolumeMounts=[mount("proc", "/host")],
            groups={"Volumes": {"proc": volume("proc", ReadOnly=True)}})

    def test_own_shim_opens_no_way_through_proc(self):
        self.start_agent(extra=ROOT_ALLOWED)
        paths = [f"/proc/1/root{self.agent.data_dir}/client/client-id", "/proc/1/environ"]
        for user in ("nobody", "root"):
            self.assert_hidden(paths, "/proc/1/status", User=user)


class PlantedLinks(IsolationCase):
    """A task owns its folder, so the next run's mount points are in its hands."""

    def setUp(self):
        super().setUp()
        self.outside = self.sandbox.shared_folder("outside")
        self.start_agent(client=host_volume("data", self.sandbox.shared_folder("volume")))

    def assert_outside_untouched(self):
        self.assertEqual(list(self.outside.iterdir()), [])
        self.assertNotIn(self.outside, self.sandbox.mounts())
        status = self.outside.stat()
        self.assertEqual((status.st_uid, status.st_mode & 0o7777), (0, 0o777))

    def test_link_on_the_way_to_a_volume(self):
        script = f"""
            [ -L /local/way ] && exit
            mv /local/way /local/old && ln -s {self.outside} /local/way && echo planted
            exit 1
        """
        main = isolated(script, VolumeMounts=[mount("data", "/local/way/in")])
        self.finish("failed", main, Volumes={"data": volume("data")}, RestartPolicy=restarts(1))
        self.assertEqual(self.api.logs(self.alloc), "planted\n")
        self.assertIn("/local/way", str(events(self.alloc, kind="Driver Failure")))
        self.assert_outside_untouched()

    def test_link_in_place_of_each_mount_point(self):
        for name in ("alloc", "dev", "etc", "proc", "sys", "usr"):
            with self.subTest(name):
                alloc = self.api.run(service(isolated(), name=name))
                resting()
                point = self.agent.alloc_dir(alloc) / "main" / name
                point.rename(point.with_name("old"))
                point.symlink_to(self.outside)
                self.api.put(f"/v1/client/allocation/{alloc['ID']}/restart", {})
                failed = self.api.wait_for_status(alloc, "failed")
                self.assertIn(f"/{name}", str(events(failed, kind="Driver Failure")))
                self.assert_outside_untouched()
