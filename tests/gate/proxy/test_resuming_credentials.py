from gate.models import Approval, HeldArguments
from gate.policy.flow.mask import WITHHELD
from gate.proxy.calls import RESUME
from registry.models import ServerSecret
from tests.gate.policy.flow.test_credentials import TOKEN
from tests.gate.proxy.test_calls import text_of


def held_with_a_credential(lab):
    secret = ServerSecret(server=lab.server, name="API_KEY")
    secret.conceal(TOKEN)
    secret.save()
    lab.change(lab.rows["purge"], reach="self")
    client = lab.client()
    assert text_of(client.call("lab__purge", history=f"of {TOKEN}")).startswith("Held")
    assert Approval.objects.get().arguments == {"history": f"of {WITHHELD}"}
    return client


def test_a_resumed_call_reaches_its_server_with_the_credential_and_is_then_erased(lab):
    client = held_with_a_credential(lab)

    client.call(RESUME, approval=lab.answer("once"))

    assert [call["arguments"] for call in lab.calls("purge")] == [{"history": f"of {TOKEN}"}]
    assert not HeldArguments.objects.exists()


def test_a_call_whose_exact_arguments_are_gone_never_runs_masked(lab):
    client = held_with_a_credential(lab)
    approval = lab.answer("once")
    HeldArguments.objects.update(ciphertext="under a key that is lost")

    assert "Make it again" in text_of(client.call(RESUME, approval=approval))
    assert not lab.calls("purge")


def test_resuming_a_denied_call_says_that_it_was_refused(lab):
    client = held_with_a_credential(lab)

    assert "refused" in text_of(client.call(RESUME, approval=lab.answer("deny")))
