"""Pulling images, and collecting them."""

import base64
import os
import time

from harness.api import events
from harness.case import slow
from harness.docker import GUARDED_REGISTRY, IMAGE, REGISTRY, DockerCase, docker_file
from harness.jobs import SECOND
from harness.slow_registry import SlowRegistry
from harness.waiting import wait_until

GUARDED = f"{GUARDED_REGISTRY}/app:1"
LOGIN = 'auth {\nusername = "user"\npassword = "%s"\n}\n'
HELPER = f"""#!/bin/sh
read -r server
case "$1 $server" in
  "get "*{GUARDED_REGISTRY}*) echo '{{"Username": "user", "Secret": "secret"}}' ;;
  *) echo "credentials not found in native keychain"; exit 1 ;;
esac
"""


def news(alloc):
    return [event["DisplayMessage"] for event in events(alloc, kind="Driver")]


class RegistryCase(DockerCase):
    def setUp(self):
        super().setUp()
        self.engine.start_registries()
        self.image = self.engine.publish("app:1")

    def version(self, name, config="", **options):
        return self.output("cat /version", config, name=name, **{"image": self.image} | options)


class Pulls(RegistryCase):
    def test_absent_image_is_pulled_once_unless_forced(self):
        self.start_agent()
        text = self.drover("job", "run", "-", stdin=docker_file(image=self.image)).text
        self.assertIn("Downloading image", text)
        (alloc,) = self.api.allocs()
        self.assertEqual(alloc["ClientStatus"], "running")
        self.assertRegex(news(alloc)[0], "^Downloading image")

        self.engine.publish("app:1", "two")
        self.assertEqual(self.version("present"), "one")
        self.assertEqual(news(self.api.allocs("present")[0]), [])
        self.assertEqual(self.version("forced", "force_pull = true"), "two")

    def test_by_digest(self):
        self.start_agent()
        digest = self.engine.get(f"/distribution/{self.image}/json")["Descriptor"]["digest"]
        self.engine.publish("app:1", "two")
        self.assertEqual(self.version("app", image=f"{REGISTRY}/app@{digest}"), "one")

    def test_latest_is_always_pulled_but_the_copy_will_do(self):
        self.start_agent()
        for version, image in (("one", f"{REGISTRY}/app:latest"), ("two", f"{REGISTRY}/app")):
            self.engine.publish("app:latest", version)
            self.assertEqual(self.version(version, image=image), version)
        self.assertNotIn(self.image, self.engine.images())
        self.engine.end("registry")
        self.assertEqual(self.version("offline", image=image), "two")
        self.assertIn("refused", news(self.api.allocs("offline")[0])[-1])
        self.assert_fails("force_pull = true", "refused", image=image)

    def test_tasks_share_a_pull_which_outlives_the_first(self):
        self.start_agent()
        self.engine.freeze("registry")
        for name in ("first", "second", "third"):
            self.submit(image=self.image, name=name)
            self.api.wait_for_event("Driver", job_id=name)
        self.assertIn(self.image, self.drover("why", "second").text)
        self.api.stop("first")
        self.api.wait_for_alloc("complete", "first")
        self.engine.thaw()
        for name in ("second", "third"):
            self.api.wait_for_alloc("running", name)
        self.assertEqual([self.engine.count_events(kind) for kind in ("pull", "create")], [1, 2])

    def test_failure_is_shown_and_charged_to_the_restart_policy(self):
        self.start_agent()
        image = f"{REGISTRY}/app:2"
        self.assert_fails("", image, "manifest unknown", image=image, name="once")
        self.api.wait_for_alloc("failed", "once")
        self.assertIn("manifest unknown", self.drover("why", "once").text)

        self.engine.end("registry")
        self.assert_fails("", "refused", image=self.image, restart='attempts = 20\ndelay = "1s"')
        wait_until(lambda: "refused" in self.drover("why", "app").text, "the cause in `why`")
        self.api.wait_for_event("Restarting")
        self.engine.start_registries()
        self.api.wait_for_alloc("running")

    def test_failure_in_the_middle_of_a_pull(self):
        blobs = (self.engine.folder / "store").glob("**/blobs/**/data")
        layer = max(blobs, key=lambda path: path.stat().st_size)
        layer.write_bytes(layer.read_bytes()[::-1])
        self.start_agent()
        self.assert_fails("", self.image, "verification failed", image=self.image)

    def test_neither_a_stop_nor_the_agents_exit_waits_for_a_pull(self):
        self.start_agent()
        self.engine.freeze("registry")
        for name in ("app", "kept"):
            self.submit(image=self.image, name=name)
            self.api.wait_for_event("Driver", job_id=name)
        asked = time.time()
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.agent.terminate()
        self.assert_on_time(time.time() - asked, 0)
        self.engine.thaw()
        self.agent.start()
        self.api.wait_for_alloc("running", "kept")
        self.assertEqual(self.engine.count_events("create"), 1)

    def test_time_limits(self):
        self.start_agent('pull_activity_timeout = "3s"')
        self.engine.freeze("registry")
        for config, setting, seconds in (
            ('image_pull_timeout = "1s"', "image_pull_timeout", 1), ("", "pull_activity_timeout", 3)
        ):
            asked = time.time()
            self.assert_fails(config, setting, image=self.image, name=setting)
            self.assert_on_time(time.time() - asked, seconds)

    @slow
    def test_job_run_shows_progress_and_does_not_wait_for_ever(self):
        self.start_agent()
        with SlowRegistry() as registry:
            image = f"{registry.address}/app:1"
            text = self.drover("job", "run", "-", stdin=docker_file(image=image)).text
            last_news = events(self.api.allocs()[0], kind="Driver")[-1]
            self.assert_on_time(time.time() - last_news["Time"] / SECOND, 20)
            self.assertRegex(text, rf"(?s)0 of 1 layer, [1-9].*Waiting For.*{image}")
            registry.may_finish.set()
            self.api.wait_for_alloc("running")


class Logins(RegistryCase):
    def setUp(self):
        super().setUp()
        self.image = GUARDED
        self.sandbox.write("bin/docker-credential-own", HELPER).chmod(0o755)
        self.sandbox.env["PATH"] += f"{os.pathsep}{self.sandbox.path}/bin"

    def test_in_the_task(self):
        self.start_agent()
        self.assert_fails("", "no basic auth credentials", image=GUARDED, name="none")
        self.assert_fails(LOGIN % "mistaken", "nauthorized", image=GUARDED, name="wrong")
        self.assertEqual(self.version("right", LOGIN % "secret"), "one")
        self.assertNotIn("mistaken", self.agent.log() + self.drover("why", "wrong").text)

    def test_in_the_plugins_file(self):
        path = self.sandbox.write_json("config.json", {})
        self.start_agent(f'auth {{ config = "{path}" }}')
        login = {"auth": base64.b64encode(b"user:secret").decode()}
        for name, content in {
            "plain": {"auths": {GUARDED_REGISTRY: login}},
            "url": {"auths": {f"https://{GUARDED_REGISTRY}/v1/": login}},
            "helper": {"credHelpers": {GUARDED_REGISTRY: "own"}},
            "store": {"credsStore": "own"},
        }.items():
            with self.subTest(name):
                self.sandbox.write_json("config.json", content)
                self.assertEqual(self.version(name, "force_pull = true"), "one")
        self.sandbox.write_json("config.json", {"auths": {REGISTRY: login}})
        self.assert_fails("force_pull = true", "no basic auth credentials", image=GUARDED)

    def test_from_the_plugins_helper(self):
        self.start_agent('auth { helper = "own" }')
        self.assertEqual(self.version("app"), "one")
        self.assert_fails(
            LOGIN % "mistaken" + "force_pull = true", "nauthorized", image=GUARDED, name="own")

    def test_soft_fail_goes_on_without_a_login(self):
        self.image = f"{REGISTRY}/app:1"
        self.start_agent('auth { helper = "absent" }')
        self.assert_fails("", "docker-credential-absent", image=self.image)
        self.assertEqual(self.version("soft", "auth_soft_fail = true"), "one")


class Collection(RegistryCase):
    def wait_for_removal(self, image):
        wait_until(lambda: image not in self.engine.images(), f"the removal of {image}")

    @slow
    def test_only_pulled_and_unused_images_go(self):
        used, foreign = (self.engine.publish(f"{name}:1", name) for name in ("used", "foreign"))
        self.engine.request("POST", "/images/create", fromImage=foreign)
        self.start_agent('gc { image_delay = "2s" }')
        self.launch(image=used, name="used")
        self.assertEqual(self.version("brief", image=used), "used")
        self.assertEqual(self.version("foreign", image=foreign), "foreign")
        self.launch(image=self.image)
        asked = time.time()
        self.api.stop()
        self.wait_for_removal(self.image)
        self.assertGreaterEqual(time.time() - asked, 2)
        self.assertEqual(self.engine.images(), {IMAGE, used, foreign})

        self.agent.kill()
        self.agent.start()
        self.api.stop("used")
        self.wait_for_removal(used)
        self.assertEqual(self.engine.images(), {IMAGE, foreign})

    def test_image_of_a_strangers_container_stays(self):
        other = self.engine.publish("other:1", "other")
        self.start_agent('gc { image_delay = "100ms" }')
        self.launch(image=self.image)
        self.engine.run("stranger", image=self.image, start=False)
        self.api.stop()
        self.api.wait_for_alloc("complete")
        self.version("later", image=other)
        self.wait_for_removal(other)
        self.assertIn(self.image, self.engine.images())

    def test_can_be_turned_off(self):
        self.start_agent('gc {\nimage = false\nimage_delay = "1ms"\n}')
        for name in ("first", "second", "third"):
            self.version(name)
        self.assertEqual(self.engine.count_events("pull"), 1)
        self.assertIn(self.image, self.engine.images())
