"""What an approver reads about a service's deletion. The verdicts are in cases/services.txt and cases/http.txt."""

import pytest

from gate.policy.analyzers.shell import losses_in

SUMMARIES = {
    "aws dynamodb delete-table --table-name t": "Deletes the DynamoDB table t and all its items",
    "aws dynamodb delete-item --table-name t --key k": "Deletes the item k from the DynamoDB table t",
    "aws s3api delete-object --bucket b --key a.csv": "Deletes a.csv from the bucket b",
    "aws ssm delete-parameters --names a b c": "Deletes the parameter a, b and c, with every earlier value",
    "aws rds delete-db-cluster --db-cluster-identifier a --final-db-snapshot-identifier b": "Deletes the database a",
    "aws glue delete-database --name lake": "Deletes an AWS resource (glue delete-database): lake",
    "aws emr terminate-clusters --cluster-ids a b": "Deletes AWS resources (emr terminate-clusters): a, b",
    "gcloud sql databases delete shop --instance prod": "Deletes the database shop and all its data",
    "gcloud run services delete api --region r": "Deletes api from Google Cloud (run services delete)",
    "bq load --replace --source_format CSV d.t a.csv": "Overwrites the BigQuery table d.t",
    "az acr repository delete -n reg --image api:v1": "Deletes api:v1 from the container registry reg",
    "az cosmosdb sql container delete -a a -d d -n c": "Deletes c from Azure (cosmosdb sql container delete)",
    "gh release delete v2 -R lab/app": "Deletes the release v2 of lab/app, with its files",
    "kubectl -n prod delete secret db": "Deletes the Kubernetes secret db (namespace: prod)",
    "kubectl delete -k overlays/prod": "Deletes every Kubernetes resource that overlays/prod lists",
    "terraform destroy -target=module.db": "Destroys module.db, with whatever depends on it",
    "curl -X DELETE $G/api/histories/h/contents/c?type=dataset_collection": "Deletes the dataset collection c",
    "python -c 'gi.histories.delete_history(h, True)'": "Purges Galaxy data with histories.delete_history(h, True)",
}


@pytest.mark.parametrize("command", SUMMARIES)
def test_the_summary_names_the_thing_deleted_and_not_what_holds_it(rules, command):
    assert [loss.summary for loss in losses_in(command, rules)] == [SUMMARIES[command]]


@pytest.mark.parametrize("command", ["azcopy rm", "azcopy sync --delete-destination=true a", "az rest -m delete -u"])
def test_a_signed_address_keeps_its_signature_out_of_the_summary(rules, command):
    [loss] = losses_in(f"{command} 'https://a.example.org/runs?sig=hunter2'", rules)

    assert "hunter2" not in loss.summary
