"""Debiasing's wire types, routes and client, which the gateway and the debias service share."""
